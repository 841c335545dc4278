"""The notation in which the fact check's vocabulary is written."""

import pytest

from bot.agent.factcheck.vocabulary.notation import Phrases


@pytest.mark.parametrize(
    ("phrase", "found_in", "missing_from"),
    [
        ("set, locked in", "you are locked in", "it is settled"),
        ("(good|set) [to go] <end>", "you are good to go!", "good to know"),
        ("took *2 off", "i took the tune-up off", "i took it, then off"),
        ("<visit> stands", "your slot stands", "your bike stands"),
        ("ready {not before to book}", "ready to ride", "ready to book"),
        ("{not after bike is} all set", "you are all set", "your bike is all set"),
    ],
)
def test_a_phrase_matches_whole_words_in_their_place(phrase, found_in, missing_from):
    assert Phrases(phrase).found_in(found_in)
    assert not Phrases(phrase).found_in(missing_from)
