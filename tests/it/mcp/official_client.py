"""Holds a party through the official client: official_client.py MODE SERVER_COMMAND..."""

import asyncio
import json
import os
import sys

from mcp import Client, StdioServerParameters


async def main(mode, command, *args):
    server = StdioServerParameters(command=command, args=list(args), env=dict(os.environ))
    async with Client(server, mode=mode) as client:

        async def call(tool, progress=None, **arguments):
            result = await client.call_tool(tool, arguments, progress_callback=progress)
            assert not result.is_error, result
            assert json.loads(result.content[0].text) == result.structured_content
            return result.structured_content

        tools = [tool.name for tool in (await client.list_tools()).tools]
        party = (await call("party_start", topic="Buffet?", invite=["Winston", "Mary"], rounds=1))["id"]

        heard = asyncio.Event()

        async def progress(*_):
            heard.set()

        waiting = asyncio.create_task(call("party_wait", progress, id=party, after=0))
        await heard.wait()
        waiting.cancel()
        open(os.path.expanduser("~/go"), "w").close()

        turns = (await call("party_wait", id=party, after=0))["turns"]
        await call("party_steer", id=party, text="Think of the cost.")
        memo = (await call("party_finish", id=party))["memo"]
        print(json.dumps({"revision": client.protocol_version, "tools": tools, "turns": turns, "memo": memo}))


asyncio.run(main(*sys.argv[1:]))
