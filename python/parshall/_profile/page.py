from typing import TYPE_CHECKING

from parshall._report.formats.html import render
from . import words

if TYPE_CHECKING:
    from .profile import Profile


def profile_as_html(profile: "Profile", about: str, fragment: bool) -> str:
    return render("profile.html", fragment=fragment, profile=profile, about=about, words=words)
