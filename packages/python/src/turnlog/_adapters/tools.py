"""Tool definitions, as they are sent to Turnlog to be counted."""

import re
from typing import Any

_CREDENTIAL_FIELD = re.compile("authorization|authorization_token|headers|domain_?secrets", re.IGNORECASE)


def without_credentials(hosted_tool: Any) -> Any:
    """A hosted tool's settings may hold an MCP server's credentials, and a receipt keeps its tools."""
    if isinstance(hosted_tool, list):
        return [without_credentials(item) for item in hosted_tool]
    if not isinstance(hosted_tool, dict):
        return hosted_tool
    return {
        name: without_credentials(value)
        for name, value in hosted_tool.items()
        if not _CREDENTIAL_FIELD.fullmatch(name)
    }


def reply_schema_as_tool(schema: object) -> dict[str, Any]:
    """The schema of a structured reply takes room in the prompt as a tool does."""
    return {"type": "json_schema", "parameters": schema}
