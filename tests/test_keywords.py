import csv
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crossings.core import RESOURCES
from crossings.core.errors import CrossingsError
from crossings.core.filtering import cooccurrence, filter_posts, timeline
from crossings.core.readers.reference import read_reference
from crossings.core.settings.posts import FilterSettings, Topic
from crossings.core.text.keywords import parse_keywords


@pytest.fixture
def matching(session, tmp_path):
    def match(texts, **settings):
        """Each matching text, with its keywords."""
        with (tmp_path / "posts.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([("id", "text"), *enumerate(texts)])
        found = filter_posts(session, tmp_path / "posts.csv", FilterSettings(**settings))
        return dict(session.rows(f"SELECT text, keywords FROM ({found.posts.query})"))

    return match


ON_TOPIC = {
    Topic.REFUGEES: "REFUGEES here|a refugee's tent|#refugeeswelcome|#SyrianRefugees|asylum-seekers"
    "|Flüchtlingskrise|FLUCHTLINGE|Kriegsfluechtlinge|Grenzschliessung|auf der Flucht"
    "|thousands displaced|IDP camp|camp de déplacés|لاجئو سوريا|na balkanskoj ruti"
    "|menekulteket|izbjeglicama|ИЗБЕГЛИЦЕ|na graničnom prelazu|ΠΡΟΣΦΥΓΕΣ|των προσφύγων"
    "|واللاجئين|للاجئين|اللّاجِئُون|لاجـــئ|لاجىء|#النازحين_السوريين|ﻻﺟﺌﻴﻦ|les refugiees"
    "|refugiadas|deslocados|MÜLTECİLERİN|SIĞINMACILAR|біженців|беженцами|ｒｅｆｕｇｅｅ|refu\u00adgee",
    Topic.FLOODS: "flooded street|#txflood|#FloodWatch|Jahrhunderthochwasser"
    "|inundaciones|الفيضانات",
    Topic.EARTHQUAKES: "#napaquake|EarthQuake!|depremde|séismes|الزلزال|землетрясения",
}
OFF_TOPIC = {
    Topic.REFUGEES: "migraine|a refuge for birds|refuges|verflucht|#verflucht|fluchtartig|Brazil"
    "|#brasile|Arkham Asylum|@refugees hello|https://a.example/refugees"
    "|basilic|transmigrant|göçmen kuşlar",
    Topic.FLOODS: "floodlights|#floodlight|bloodflood|Flutlicht|Selam|flûte|la levée|أزمة السيولة",
    Topic.EARTHQUAKES: "Quakers|#quakeroats|#progresismo|#narcisismo|San Jose Earthquakes win",
}


@pytest.mark.parametrize("topic", ON_TOPIC)
def test_matching_follows_forms_and_stays_out_of_unrelated_words(topic, matching):
    wanted = ON_TOPIC[topic].split("|")
    found = matching(wanted + OFF_TOPIC[topic].split("|"), topic=topic)
    assert list(found) == wanted
    assert all(found.values())


@pytest.mark.parametrize("topic", ON_TOPIC)
def test_every_listed_keyword_matches_itself_in_twelve_languages(topic, matching):
    listed = parse_keywords(
        (RESOURCES / "keywords" / f"{topic.name.lower()}.txt").read_text("utf-8")
    )
    words = [keyword.label for keyword in listed if not keyword.is_exclusion]
    texts = {
        *words,
        *map(str.upper, words),
        *(unicodedata.normalize("NFD", word) for word in words),
    }
    assert len({keyword.lang for keyword in listed}) == 12
    assert set(matching(texts, topic=topic)) == texts


def test_own_keywords_replace_the_topic_and_have_a_syntax(matching):
    keywords = 'camp, evacu*, "tent", water point, -boot camp, 难民, შიმშილი'
    wanted = ["camps", "#CampMoria", "évacués", "a tent", "#waterpoints", "很多难民来", "შიმშილი"]
    others = ["campaign", "#campaign", "tents", "boot camp", "refugees"]
    assert list(matching(wanted + others, keywords=keywords)) == wanted
    assert list(matching(others, keywords="camp, -boot camp", add_to_topic=True)) == ["refugees"]


def test_a_list_can_be_a_file_or_an_edited_copy_in_the_profile(matching, write, home):
    assert list(matching(["wadi", "refugee"], keywords=str(write("// mine\nwadi\n", "a.txt")))) == [
        "wadi"
    ]
    (home / "keywords").mkdir()
    (home / "keywords" / "refugees.txt").write_text("[fr]\nexode")
    assert list(matching(["exodes", "refugee"])) == ["exodes"]
    with pytest.raises(CrossingsError, match="cannot be read"):
        matching(["a"], keywords="absent.txt")


@given(st.text("ab'\"\\()[]{}|.+?^$%_*-éßء", min_size=1, max_size=8))
def test_a_keyword_is_text_and_never_sql_or_a_pattern(matching, odd):
    assert list(matching([f"x{odd}x", "yyy"], keywords=f"x{odd}x")) == [f"x{odd}x"]


def test_the_timeline_and_cooccurrence_count_posts(session, write):
    rows = [
        "2015-09-07,en,refugees and migrants refugees",
        "2015-09-13,,Flüchtlinge",
        "2015-09-14,en,coffee",
        "2015-09-28,en-GB,asylum seekers are refugees",
    ]
    filter_posts(session, write("date,lang,text\n" + "\n".join(rows)), FilterSettings())
    counts = session.rows(
        f"SELECT start::VARCHAR, lang, matches, scaled FROM ({timeline(session, 7).query})"
    )
    assert [row for row in counts if row[1] == "en"] == [
        ("2015-09-07", "en", 1, 50),
        ("2015-09-14", "en", 0, 0),
        ("2015-09-28", "en", 1, 50),
    ]
    assert ("2015-09-07", "de", 1, 50) in counts
    pairs = {(one, other): posts for one, other, posts in session.rows(cooccurrence(session).query)}
    assert (pairs["refugee", "refugee"], pairs["migrant", "refugee"]) == (2, 1)
    assert pairs["asylum seeker", "refugee"] == 1


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("Category: All\n\nWeek,flüchtling: (Austria)\n2015-09-06,<1\n2015-09-13,100\n", [0, 100]),
        ("date;value\n2015-09-06;1.234,5\n2015-09-13;7,25\n", [1234.5, 7.25]),
        ('date,value\n2015-09-06,"1,234"\n2015-09-13,7.25\n2015-09-20,N/A\n', [1234, 7.25]),
    ],
)
def test_a_reference_series_reads_as_exported(text, values, session, write):
    assert [value for _, value in read_reference(session, write(text))[1]] == values


def test_a_comma_that_could_mean_two_things_is_not_guessed(session, write):
    with pytest.raises(CrossingsError, match="decimals or thousands"):
        read_reference(session, write("date;value\n2015-09-06;1,234\n"))
