"""Keyword lists: where they come from, and their syntax."""

from __future__ import annotations

import json
import os
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from .. import RESOURCES
from ..errors import CrossingsError
from ..session import Session
from ..settings.posts import Topic, TopicSettings

MAX_KEYWORDS = 2_000
MAX_KEYWORD_CHARACTERS = 100
MAX_LIST_BYTES = 1_000_000


@dataclass(frozen=True)
class Keyword:
    text: str  # its words, each perhaps with a * at either end
    lang: str = ""
    is_exact: bool = False
    is_exclusion: bool = False

    @property
    def label(self) -> str:
        return self.text.replace("*", "").lower()


def parse_keywords(text: str) -> list[Keyword]:
    keywords, lang = [], ""
    for line in unicodedata.normalize("NFKC", text).splitlines():
        if section := re.fullmatch(r"\s*\[(\w+)\]\s*", line):
            lang = section[1].lower()
            continue
        for entry in map(str.strip, re.split(r"[,;،؛\t]", line.partition("//")[0])):
            bare = entry.removeprefix("-").strip()
            words = " ".join(bare.strip('"“”').lstrip("#").split())
            if any(map(str.isalnum, words)):
                is_exact = bare.startswith(('"', "“"))
                keywords.append(Keyword(words, lang, is_exact, entry.startswith("-")))
    return list(dict.fromkeys(keywords))


def choose_keywords(session: Session, settings: TopicSettings) -> list[Keyword] | None:
    """The keywords that the settings ask for. None stands for all posts."""
    own = settings.keywords.strip()
    if not own and settings.topic is Topic.ALL:
        return None
    keywords = []
    if own:
        is_path = own.lower().endswith((".txt", ".csv")) or os.path.isfile(own)
        keywords += parse_keywords(_read_list(Path(own)) if is_path else own)
    if settings.topic is not Topic.ALL and (settings.add_to_topic or not own):
        name = Path("keywords", f"{settings.topic.name.lower()}.txt")
        if (edited := session.home / name).exists():
            session.feedback.info(f"Using your edited keyword list, {edited}.")
        keywords += parse_keywords(_read_list(edited if edited.exists() else RESOURCES / name))
    if all(keyword.is_exclusion for keyword in keywords):
        raise CrossingsError(
            "The keyword list has no word to look for.",
            "Give words separated by commas, or leave KEYWORDS empty to use the topic.",
        )
    if len(keywords) > MAX_KEYWORDS or max(len(k.text) for k in keywords) > MAX_KEYWORD_CHARACTERS:
        raise _too_long()
    return keywords


def describe_topic(settings: TopicSettings) -> str:
    """To follow "Hot spots of ..."."""
    if settings.keywords.strip() and not settings.add_to_topic:
        return "posts with the chosen keywords"
    return (
        "all posts" if settings.topic is Topic.ALL else f"posts on {settings.topic.value.lower()}"
    )


def _read_list(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_LIST_BYTES:
            raise _too_long()
        data = path.read_bytes()
        return data.decode(json.detect_encoding(data))
    except (OSError, UnicodeError) as error:
        raise CrossingsError(
            f"The keyword list {path} cannot be read.",
            "Check its name, and save it as UTF-8 text.",
        ) from error


def _too_long() -> CrossingsError:
    return CrossingsError(
        f"A keyword list holds at most {MAX_KEYWORDS:,} keywords of up to "
        f"{MAX_KEYWORD_CHARACTERS} characters.",
        "Separate the keywords with commas or line breaks, and use stem* for related words.",
    )
