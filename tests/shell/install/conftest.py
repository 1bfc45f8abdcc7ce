from tests.support.host_homes import own_hosts

__all__ = ["own_hosts"]
