"""Tools for agents, and their MCP server. They are an ordinary client of the daemon."""
