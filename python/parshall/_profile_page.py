from . import _profile_words as words
from ._html import render
from ._profile import Profile


def profile_as_html(profile: Profile, about: str, fragment: bool) -> str:
    return render("profile.html", fragment=fragment, profile=profile, about=about, words=words)
