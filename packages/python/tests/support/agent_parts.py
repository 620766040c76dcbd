"""An agent of the OpenAI Agents SDK, and its tools."""

from agents import Agent, function_tool

from support import tools

weather = function_tool(tools.weather)
read_log = function_tool(tools.read_log)


@function_tool(needs_approval=True)
def deploy() -> str:
    """Deploys the release."""
    return "Deployed"


def make_agent(**fields):
    defaults = {"name": "Helper", "model": "gpt-4.1", "instructions": "Be brief.", "tools": [weather]}
    return Agent(**{**defaults, **fields})
