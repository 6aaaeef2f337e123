"""The party that gaia-party is compared with: `on_autogen.py URL ROUNDS TOPIC`.

Replies are streamed to stdout. Each agent sees only the last round, which keeps AutoGen's cost low.
"""

import asyncio
import sys

from autogen_agentchat.agents import AssistantAgent
from autogen_agentchat.teams import RoundRobinGroupChat
from autogen_agentchat.ui import Console
from autogen_core.model_context import BufferedChatCompletionContext
from autogen_ext.models.openai import OpenAIChatCompletionClient

SEATS: list[tuple[str, str]] = [
    ("Analyst", "You ask for the evidence. Reply in up to three paragraphs."),
    ("Architect", "You look for the simplest design that lasts. Reply in up to three paragraphs."),
    ("Developer", "You ask what it takes to ship. Reply in up to three paragraphs."),
    ("Moderator", "Summarise what the three others have just said."),
]


async def hold(url: str, rounds: str, topic: str) -> None:
    model: OpenAIChatCompletionClient = OpenAIChatCompletionClient(model="gpt-4o", base_url=url, api_key="none")

    def seat(name: str, brief: str) -> AssistantAgent:
        memory: BufferedChatCompletionContext = BufferedChatCompletionContext(len(SEATS))
        return AssistantAgent(name, model, system_message=brief, model_context=memory, model_client_stream=True)

    table: RoundRobinGroupChat = RoundRobinGroupChat([seat(*one) for one in SEATS], max_turns=int(rounds) * len(SEATS))
    await Console(table.run_stream(task=topic))
    await model.close()


if __name__ == "__main__":
    asyncio.run(hold(*sys.argv[1:]))
