"""What a party is compared with: one prompt that voices the panel, and independent answers.

Each gets the whole of every persona, is asked for what the party's rounds ask for, and writes about
as many tokens as the party did.
"""

import re
from itertools import chain, cycle, groupby

from panels import Guest, Record, Topic
from program import Model

CLOSING_SHARE: float = 0.2
WORDS_A_TOKEN: float = 0.75
# A reply that has used this much of its budget is long enough.
ENOUGH: float = 0.92
MOST_CALLS: int = 40
ROUNDS: list[str] = ["proposals", "objections", "next steps"]


def write(model: Model, system: str, prompt: str, leads: list[str], more: list[str], budget: int, precise: bool = False) -> str:
    """One reply of about `budget` tokens.

    A small model stops early and loses a format, so the embedded one is helped as it is in a party:
    its reply goes on from each of `leads`, then from `more` until it is long enough. A back end that
    cannot continue a reply writes it in one go, and is asked for more if that is short.
    """
    start: int = model.tokens
    prompt = f"{prompt} Write about {round(budget * WORDS_A_TOKEN, -1):.0f} words."
    text: str = ""
    for at, lead in zip(range(MOST_CALLS), chain(leads, cycle(more))):
        left: int = budget - (model.tokens - start)
        if left <= (1 - ENOUGH) * budget and not (model.continues and at < len(leads)):
            break
        if model.continues:
            length: int = max(20, left // (len(leads) - at) if at < len(leads) else min(left, budget // len(leads)))
            text = model.call(system=system, prompt=prompt, opening=text + lead, length=length, precise=precise) or text
        elif text and not more:
            break
        else:
            go_on: str = f"\n\nYou have written this so far:\n\n{text}\n\nAdd about {left * WORDS_A_TOKEN:.0f} words, with new points only."
            added: str | None = model.call(system=system, prompt=prompt + (go_on if text else ""), length=left, precise=precise)
            text = f"{text}\n\n{added or ''}".strip()
    return text


def persona(topic: Topic, guest: Guest) -> str:
    return f'{guest.name}, {guest.role}. {guest.expertise}. {guest.personality} In their words: "{topic.perspective(guest)}"'


def single_prompt(model: Model, topic: Topic, budget: int) -> Record:
    panel: str = "\n".join(f"- {persona(topic, guest)}" for guest in topic.guests)
    prompt: str = (
        f"The topic: {topic.question}\n\nThe panel:\n{panel}\n\n"
        f"Write the panel's discussion in three rounds: {', '.join(ROUNDS)}. Everyone speaks in every round, "
        "in their own voice and from what they know. They disagree where they would, bring new ideas, and "
        "never repeat a point. Start each turn on a new line with the speaker's name and a colon."
    )
    turns: list[str] = [f"\n\n{guest.name}:" for guest in topic.guests]
    leads: list[str] = [
        (f"\n\nRound {number}: {title}" if place == 0 else "") + turn
        for number, title in enumerate(ROUNDS, 1)
        for place, turn in enumerate(turns)
    ]
    script: str = write(model, "You write lifelike panel discussions.", prompt, leads, turns, round(budget * (1 - CLOSING_SHARE)))
    return closed(model, topic, script, script_turns(script, topic), budget)


def independent(model: Model, topic: Topic, budget: int) -> Record:
    prompt: str = (
        f"The topic: {topic.question}\n\nAnswer from what you know and care about, in three paragraphs of plain "
        "sentences: what you propose, your strongest objection, and what you will do next."
    )
    leads: list[str] = ["I would", "\n\nMy objection is that", "\n\nMy first step will be to"]
    each: int = round(budget * (1 - CLOSING_SHARE) / len(topic.guests))
    answers: dict[str, str] = {
        guest.name: write(model, f"You are {persona(topic, guest)}", prompt, leads, ["\n\nWe could also"], each)
        for guest in topic.guests
    }
    # A paragraph stands for a turn.
    turns: list[list[str]] = [[name, part] for name, text in answers.items() for part in text.split("\n\n") if part.strip()]
    return closed(model, topic, "\n\n".join(f"{name}: {text}" for name, text in answers.items()), turns, budget)


def closed(model: Model, topic: Topic, said: str, turns: list[list[str]], budget: int) -> Record:
    prompt: str = (
        f"The topic: {topic.question}\n\nWhat the panel said:\n\n{said}\n\n"
        'Write the minutes under three headings: "Takeaways"; "Objections", with every objection raised and its '
        'specific facts; and "Action items", one a line as "- Name: action", only for what that person said they would do.'
    )
    first: str = topic.guests[0].name
    leads: list[str] = ["Takeaways:", f"\n\nObjections:\n- {first}:", f"\n\nAction items:\n- {first}:"]
    system: str = "You take the minutes of a meeting. You report only what was said."
    closing: str = write(model, system, prompt, leads, [], round(budget * CLOSING_SHARE), precise=True)
    return Record(
        turns=turns, written=f"{said}\n\n{closing}", closing=closing, actions=action_items(closing, topic), tokens=model.tokens
    )


def script_turns(script: str, topic: Topic) -> list[list[str]]:
    """The guests' turns. Headings, and speakers who are not on the panel, are left out."""
    names: list[str] = [guest.name for guest in topic.guests]
    turns: list[list[str]] = [["", ""]]
    for line in script.replace("**", "").splitlines():
        if label := re.match(r"[-# ]*(\w+)(?: \d+| \(.*?\)|, [\w ]+)?:(.*)|#", line):
            turns.append([label[1] or "", label[2] or ""])
        else:
            turns[-1][1] += f"\n{line}"
    spoken = groupby((turn for turn in turns if turn[0] in names and turn[1].strip()), key=lambda turn: turn[0])
    # A lead can name the guest who has just begun. That is one turn.
    return [[name, "\n".join(text.strip() for _, text in run)] for name, run in spoken]


def action_items(closing: str, topic: Topic) -> list[list[str]]:
    names: str = "|".join(guest.name for guest in topic.guests)
    listed: str = re.split(r"(?im)^\W*action items\W*$", closing)[-1]
    items = re.finditer(rf"(?m)^(?:[-*]|\d+\.) +(?:({names})(?: \(.*?\))?(?::| will| to)? +)?(.+)", listed.replace("**", ""))
    return [[item[1] or "", item[2]] for item in items] if listed != closing else []
