"""What agent hosts run: the hook, the MCP server, the zot extension and their installers."""
