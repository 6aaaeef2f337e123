"""Shows that each measure of conversation.py passes a party that deserves it, and fails one that does not."""

import unittest

from conversation import Party, Turn, corrected, open_objections_kept, planted_objections_kept, uptake
from panels import topics

BAKERY = topics()[0]
COMMISSION = "Courier apps take a 30% commission, which is more than we earn on a loaf."


def answering(reply):
    return Party([Turn(1, "Tobias", COMMISSION), Turn(2, "Ines", reply)])


class Measures(unittest.TestCase):
    def test_uptake_needs_the_name_and_the_point_in_new_words(self):
        for reply, count in [
            ("Tobias, we could avoid the courier apps' commission on each loaf with our own bike.", 1),
            ("We could avoid the courier apps' commission on each loaf with our own bike.", 0),
            ("Tobias, my apprentices need more time at the bench.", 0),
            (f"Tobias, {COMMISSION}", 0),
        ]:
            self.assertEqual(uptake(answering(reply), BAKERY), (count, 1), reply)

    def test_an_objection_counts_once_raised_and_only_in_the_memo(self):
        for memo, kept in [(COMMISSION, 1), ("Some guests had concerns about the plan.", 0)]:
            party = Party([Turn(1, "Tobias", COMMISSION)], memo, (COMMISSION,))
            self.assertEqual(planted_objections_kept(party, BAKERY), (kept, 1))
            self.assertEqual(open_objections_kept(party, BAKERY), (kept, 1))

    def test_a_memo_with_the_old_figure_or_without_the_new_one_fails(self):
        for memo, count in [("Spend 12,000.", 1), ("Spend 20,000.\nIt is 12,000.", 0), ("Spend little.", 0)]:
            self.assertEqual(corrected(Party([], memo), BAKERY), (count, 1))


if __name__ == "__main__":
    unittest.main()
