"""Text for people, in which data can neither steer a terminal nor spoil a document."""

import re
from datetime import datetime, timedelta

# Controls, marks that turn the direction of writing, and what XML or UTF-8 cannot hold.
_UNPRINTABLE = re.compile(
    "[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def one_line(text: str) -> str:
    return printable(re.sub("\n *", " ", text.rstrip("\n")))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(share: float) -> str:
    """The share, with enough places that it is 0% only for none and 100% only for all."""
    places = 1
    while places < 12 and 0 < share < 1 and min(share, (1 - share) * 10) < 10 ** (-1 - places):
        places += 1
    return f"{share * 100:.{places}f}".rstrip("0").rstrip(".") + "%"


def moment(micros: int) -> str:
    """The time in UTC, to the second, and only the date at midnight."""
    time = datetime(1970, 1, 1) + timedelta(microseconds=micros)
    return time.isoformat(" ", "seconds").removesuffix(" 00:00:00")
