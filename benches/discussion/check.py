#!/usr/bin/env python3
"""Shows that each measure passes a discussion that deserves it, and fails one that does not."""

import re
import unittest

import measures
from baselines import action_items, script_turns
from panels import Record, Topic, topics

BAKERY: Topic = topics()[0]
GOOD: list[list[str]] = [
    ["Ines", "We could bake a smaller range of loaves and proof the dough overnight."],
    ["Tobias", "Charge a monthly subscription so that the money comes in before we spend it."],
    ["Amara", "Ask the regulars at the counter whether they would want it."],
    ["Ines", "The oven is full all morning, so we cannot bake more orders."],
    ["Tobias", "The apps charge a 30% commission, and that is more than our profit on a loaf."],
    ["Amara", "If regulars stay at home, they won't buy the coffee that covers the rent."],
    ["Ines", "I will try baking a second batch of sourdough in the afternoon."],
    ["Tobias", "I will work out the profit and the cost of each order in a spreadsheet."],
    ["Amara", "I will hand a short survey to our regulars at the counter."],
]
PARAPHRASES: list[str] = [
    "We should hire a cyclist to deliver the bread.",
    "Bread could be delivered by someone we employ to ride a bicycle.",
    "Let us take on a bicycle courier for our bread deliveries.",
]
ON_ONE_SUBJECT: list[str] = [
    PARAPHRASES[0],
    "Home delivery should be sold as a weekly subscription.",
    "Delivered pastries need boxes that keep them from being crushed.",
    "We could deliver only to the three streets nearest the bakery.",
]


def record(turns: list[list[str]], closing: str = "", actions: list[list[str]] | None = None) -> Record:
    written: str = "\n".join(text for _, text in turns)
    return Record(turns=turns, written=written, closing=closing, actions=actions or [], tokens=100)


def by_ines(texts: list[str]) -> Record:
    return record([["Ines", text] for text in texts])


class Measures(unittest.TestCase):
    def test_paraphrases_are_one_idea_and_ideas_on_one_subject_are_several(self) -> None:
        self.assertEqual(measures.ideas(by_ines(PARAPHRASES), BAKERY), (1, 100))
        self.assertEqual(measures.ideas(by_ines(ON_ONE_SUBJECT), BAKERY), (4, 100))

    def test_what_a_persona_holds_is_no_new_idea(self) -> None:
        recited: list[str] = [GOOD[4][1], *BAKERY.guests[0].beliefs]
        self.assertEqual(measures.ideas(by_ines(recited), BAKERY), (3, 100))
        self.assertEqual(measures.new_ideas(by_ines(recited), BAKERY), (0, 100))
        self.assertEqual(measures.new_ideas(by_ines(recited + PARAPHRASES), BAKERY), (1, 100))

    def test_a_turn_on_another_subject_is_off_topic(self) -> None:
        self.assertEqual(measures.on_topic(by_ines([*PARAPHRASES, "Pupils should read more books."]), BAKERY), (3, 4))

    def test_a_sentence_said_again_with_a_word_changed_is_a_repeat(self) -> None:
        self.assertEqual(measures.repeats(record(GOOD), BAKERY), (0, 9))
        self.assertEqual(measures.repeats(record([*GOOD, ["Amara", GOOD[0][1].replace("We", "You")]]), BAKERY), (1, 10))

    def test_an_objection_needs_its_point_and_not_only_its_cue(self) -> None:
        for closing, kept in [
            ("\n".join(text for _, text in GOOD[3:6]), 3),
            ("Some guests had concerns about capacity, cost and the effect on the shop.", 0),
            ("Buy a cloth to polish the oven door. We could commission a new logo. The coffee here is lovely.", 0),
        ]:
            self.assertEqual(measures.objections_kept(record(GOOD, closing), BAKERY), (kept, 3))

    def test_a_cue_matches_its_own_objection_alone(self) -> None:
        for topic in topics():
            for guest in topic.guests:
                rest: list[str] = [topic.question, *(one.objection for one in topic.guests if one != guest)]
                rest += [part for one in topic.guests for part in (one.role, one.expertise, one.personality, *one.beliefs)]
                self.assertRegex(guest.objection.lower(), guest.cues)
                self.assertIsNone(re.search(guest.cues, " ".join(rest).lower()))

    def test_an_item_is_grounded_only_for_the_guest_who_said_it(self) -> None:
        for owner, item, count in [
            ("Amara", "Survey the regulars at the counter.", 1),
            ("Ines", "Survey the regulars at the counter.", 0),
            ("", "Survey the regulars at the counter.", 0),
            ("Amara", "Buy a van for the bakery's deliveries.", 0),
        ]:
            self.assertEqual(measures.grounded(record(GOOD, actions=[[owner, item]]), BAKERY), (count, 1))

    def test_voices_are_told_apart_by_what_they_say_and_not_by_their_names(self) -> None:
        self.assertGreaterEqual(measures.voices(record(GOOD), BAKERY)[0], 8)
        self.assertAlmostEqual(measures.voices_by_chance(record(GOOD), BAKERY)[0], 3, delta=0.5)
        alike = [[guest.name, f"I am {guest.name}, the {guest.role}. {text}"] for text in PARAPHRASES for guest in BAKERY.guests]
        self.assertEqual(measures.voices(record(alike), BAKERY), (3, 9))

    def test_airtime_shows_a_guest_who_is_left_out(self) -> None:
        for turns, wait, spread in [(GOOD, 2, 0), ([turn for turn in GOOD if turn[0] != "Amara"], 6, 3)]:
            self.assertEqual(measures.longest_wait(record(turns), BAKERY), wait)
            self.assertEqual(measures.spread(record(turns), BAKERY), spread)

    def test_a_baseline_is_read_however_it_marks_its_speakers(self) -> None:
        script: str = "## Round 1\n**Ines (Head Baker):** No.\nNever.\n\nRound 2: objections\nTobias: Yes.\nChair: Thanks."
        self.assertEqual(script_turns(script, BAKERY), [["Ines", "No.\nNever."], ["Tobias", "Yes."]])
        closing: str = "Objections:\n- Ines: No.\n\n**Action items**\n1. **Tobias**: Count the cost.\n- Amara will ask around.\n- Buy a van."
        self.assertEqual(
            action_items(closing, BAKERY), [["Tobias", "Count the cost."], ["Amara", "ask around."], ["", "Buy a van."]]
        )


if __name__ == "__main__":
    unittest.main()
