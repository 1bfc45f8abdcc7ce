"""What the hosts that load JavaScript share: the plugin that we write, and how it speaks to us."""
