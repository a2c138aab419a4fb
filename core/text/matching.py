"""Keywords as regular expressions over folded text.

Folding costs several times more than reading, so a sieve that knows every spelling of the stems
first drops the posts that cannot match.
"""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from os.path import commonprefix
from typing import Any

from .. import RESOURCES
from ..session import Session
from ..sql import literal
from .folding import IGNORED, IRREGULAR, define_fold, fold_all, spellings, with_ligatures
from .keywords import Keyword

# In a hashtag, words run together. The longer a keyword, the less likely it is there by chance.
LETTERS_FOR_EITHER_END_OF_A_TAG = 5
LETTERS_FOR_ANYWHERE_IN_A_TAG = 7
# A shorter keyword of unstated language takes only English endings: war is not in "ware".
LETTERS_FOR_ANY_LANGUAGE = 6
SHORTEST_FORM = 4  # news does not match new
SIEVE_LETTERS = 8

_BETWEEN_WORDS = r"[\s_#'’\x{a0}\-]*"
_UNSPACED_SCRIPT = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff]")
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "đ": "dj"})
# The letters of folded text. Unicode's own class would make the automaton many times slower.
_LETTERS = r"a-z\x{c0}-\x{5ff}\x{620}-\x{65f}\x{66e}-\x{6d3}\x{6d5}-\x{1fff}\x{3040}-\x{d7ff}"
_START, _END, _IN_TAG = f"(?:^|[^{_LETTERS}])", f"(?:[^{_LETTERS}]|$)", f"#[{_LETTERS}0-9_]*"


Rules = Mapping[str, Mapping[str, Any]]  # resources/keywords/inflections.json, folded


@dataclass(frozen=True)
class _Form:
    """One spelling of a keyword."""

    keyword: Keyword
    pattern: str  # with its inflections, without what may stand before and after
    prefixes: str
    uninflected: str
    stem: str  # letters that every match contains
    letters: int
    opens_left: bool
    opens_right: bool


class Matcher:
    def __init__(self, session: Session, keywords: Sequence[Keyword]) -> None:
        define_fold(session)
        self._spellings = spellings(session)
        grammar = (RESOURCES / "keywords" / "inflections.json").read_text(encoding="utf-8")
        typed = {k: {k.text, k.text.lower().translate(_UMLAUTS)} for k in keywords}
        folded = fold_all(session, [grammar, *(text for each in typed.values() for text in each)])
        rules = json.loads(folded[grammar])
        forms = [
            _form(keyword, spelling, rules)
            for keyword, texts in typed.items()
            for spelling in sorted({folded[text] for text in texts})
            if spelling.strip("* ")
        ]
        self._wanted = [form for form in forms if not form.keyword.is_exclusion]
        self._excluded = [form for form in forms if form.keyword.is_exclusion]
        # Longest first, so that a phrase is preferred to the word it starts with.
        self.keywords = sorted(
            dict.fromkeys(form.keyword for form in self._wanted), key=lambda k: -len(k.label)
        )

    def columns(self) -> dict[str, str]:
        """SQL that leads from the column `text` to the flag `matched`."""
        words = r"regexp_replace(text, 'https?://\S+|www\.\S+|@\w+', ' ', 'g')"
        tags = r"joined(regexp_extract_all(text, '#\pL+'), ' ')"
        found = f"regexp_matches({self._searchable()}, {literal(_pattern(self._wanted))})"
        return {
            # The text without addresses, and then its #CamelCase tags word by word
            "_words": rf"""CASE WHEN {self._sieve()} THEN CASE
                WHEN regexp_matches(text, '#\pL+\p{{Lu}}\p{{Ll}}') THEN {words} || ' . '
                    || regexp_replace({tags}, '(\pL)(\p{{Lu}}\p{{Ll}})', '\1 \2', 'g')
                ELSE {words} END END""",
            "matched": f"CASE WHEN _words IS NULL THEN false ELSE {found} END",
        }

    def fragments(self) -> str:
        """SQL, after `columns`, for the words of a matching post that hold a keyword's stem."""
        stems = _either(form.pattern for form in sorted(self._wanted, key=lambda f: -f.letters))
        pattern = literal(f"(?:{_IN_TAG}|[{_LETTERS}]*){stems}[{_LETTERS}]*")
        return f"CASE WHEN matched THEN regexp_extract_all({self._searchable()}, {pattern}) END"

    def _searchable(self) -> str:
        if not self._excluded:
            return "fold(_words)"
        return f"regexp_replace(fold(_words), {literal(_pattern(self._excluded))}, ' ', 'g')"

    def keyword_in(self, fragment: str) -> str:
        """SQL for the index in `keywords` of the one that a fragment matches."""
        forms = defaultdict(list)
        for form in self._wanted:
            forms[form.keyword].append(form)
        cases = " ".join(
            f"WHEN regexp_matches({fragment}, {literal(_pattern(forms[keyword], True))}) THEN {n}"
            for n, keyword in enumerate(self.keywords)
        )
        return f"CASE {cases} END"

    def _sieve(self) -> str:
        stems = {s for form in self._wanted for s in with_ligatures(form.stem[:SIEVE_LETTERS])}
        if not set("".join(stems)) <= set(self._spellings):
            return "text IS NOT NULL"
        return f"regexp_matches(text, {literal(f'{IRREGULAR}|{self._tree(stems)}')})"

    def _tree(self, stems: Iterable[str]) -> str:
        """Stems share their beginnings, which keeps the automaton small."""
        rests = defaultdict(list)
        for stem in sorted(stems):
            if not stem:
                return ""
            rests[stem[0]].append(stem[1:])
        return _either(
            f"[{_escaped(self._spellings[letter])}]{IGNORED}*{self._tree(rest)}"
            for letter, rest in rests.items()
        )


def _form(keyword: Keyword, folded: str, rules: Rules) -> _Form:
    words = [word for word in re.split(r"[\s_\-'’]+", folded.strip("*")) if word.strip("*")]
    unspaced = bool(_UNSPACED_SCRIPT.search(folded))
    patterns, stems, prefixes = [], [], []
    for place, word in enumerate(words, 1):
        is_open = word.endswith("*") or (place == len(words) and folded.endswith("*"))
        before, variants = _inflections(word.strip("*"), keyword, rules)
        variants = [word.strip("*")] if is_open or "*" in word.strip("*") else variants
        stem = commonprefix(variants)
        pattern = _escaped(stem) + _either(_escaped(each[len(stem) :]) for each in variants)
        prefixes.append(f"{_either(before)}?" if before else "")
        inner_prefix = prefixes[-1] if place > 1 else ""
        inner_star = r"\S*" if is_open and place < len(words) else ""
        patterns.append(inner_prefix + pattern.replace(r"\*", r"\S*") + inner_star)
        stems += stem.split("*")
    return _Form(
        keyword,
        _BETWEEN_WORDS.join(patterns),
        prefixes[0],
        _escaped("".join(words).replace("*", "")),
        max(stems, key=len),
        sum(map(len, words)),
        opens_left=unspaced or folded.startswith("*"),
        opens_right=unspaced or folded.endswith("*"),
    )


def _inflections(word: str, keyword: Keyword, rules: Rules) -> tuple[list[str], list[str]]:
    """The prefixes that a word may take, and its inflected forms."""
    if keyword.is_exact:
        return [], [word]
    if keyword.lang in rules:
        languages = [keyword.lang]
    else:
        languages = ["en"] if word.isascii() and len(word) < LETTERS_FOR_ANY_LANGUAGE else [*rules]
    prefixes, variants = set(), {word}
    for rule in map(rules.__getitem__, languages):
        prefixes |= {p for p in rule.get("prefixes", "").split() if _same_script(p, word)}
        variants |= {word + e for e in rule.get("endings", "").split() if _same_script(e, word)}
        for old, new in rule.get("changes", {}).items():
            stem = word.removesuffix(old)
            forms = (stem + ending.strip("-") for ending in new.split() if stem != word)
            variants |= {form for form in forms if len(form) >= SHORTEST_FORM <= len(word)}
    return sorted(prefixes), sorted(variants)


def _same_script(first: str, second: str) -> bool:
    return ord(first[-1]) >> 8 == ord(second[-1]) >> 8


def _pattern(forms: Sequence[_Form], whole_words: bool = False) -> str:
    """One expression for all forms, grouped so that the large Unicode classes occur seldom.

    With `whole_words` it is for fragments, in which no such class is needed.
    """
    start, end, in_tag = ("(?:^|[#_0-9])", "$", "#.*") if whole_words else (_START, _END, _IN_TAG)
    groups: dict[tuple[str, str], list[str]] = defaultdict(list)
    for form in forms:
        after = "" if form.opens_right else end
        groups["" if form.opens_left else start, after].append(form.prefixes + form.pattern)
        if form.keyword.is_exact:
            continue
        if form.letters >= LETTERS_FOR_ANYWHERE_IN_A_TAG:
            groups[in_tag, ""].append(form.uninflected)
        if form.letters >= LETTERS_FOR_EITHER_END_OF_A_TAG:
            groups["#", ""].append(form.uninflected)
            groups[in_tag, after].append(form.pattern)
    return "|".join(before + _either(cores) + after for (before, after), cores in groups.items())


def _either(patterns: Iterable[str]) -> str:
    return f"(?:{'|'.join(dict.fromkeys(patterns))})"


def _escaped(text: str) -> str:
    return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", text)
