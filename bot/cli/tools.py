"""`frontdesk tools`."""

import json
import textwrap

from bot import tools
from shop.setup import Setup


def list_tools() -> None:
    for tool in sorted(tools.registry().values(), key=lambda tool: tool.button_only):
        function = tool.spec(Setup())["function"]
        print(tool.name + (" (buttons only; not offered to the model)" if tool.button_only else ""))
        for line in (function["description"], f"Approval: {tool.rule}"):
            print(textwrap.fill(line, 100, initial_indent="  ", subsequent_indent="    "))
        print(f"  Schema: {json.dumps(function['parameters'])}\n")
