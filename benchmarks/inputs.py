"""Seeded files of posts for the benchmarks."""

from __future__ import annotations

import sys
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa

_ALPHABETS = {
    "abcdefghijklmnopqrstuvwxyz": 0.6,
    "abcdeéfghiíjklmnoöőprsßštuüvzž": 0.2,
    "αβγδεέζηθικλμνοόπρσςτυφχω": 0.1,
    "ابتثجحخدرزسشصطعغفقكلمنهوي": 0.1,
}
_ON_TOPIC = "refugees #RefugeesWelcome Flüchtlinge menekültek izbeglice πρόσφυγες اللاجئين migrants"
TOWNS, PHRASES = 400, 100_000


def write_posts(path: Path, posts: int, weeks: int, seed: int = 0) -> None:
    """Posts in the paper's area, most in towns, in four scripts, 2% of them about refugees."""
    rng = np.random.default_rng(seed)
    phrases = []
    for letters, share in _ALPHABETS.items():
        words = ["".join(rng.choice(list(letters), rng.integers(2, 9))) for _ in range(5_000)]
        picks = rng.integers(len(words), size=(int(PHRASES * share), 9))
        phrases += [" ".join(words[n] for n in row).capitalize() for row in picks]
    lon, lat = rng.uniform((8, 28.2), (43.2, 50), (TOWNS, 2)).T
    with duckdb.connect() as database:
        database.register("phrases", pa.table({"phrase": phrases, "p": range(len(phrases))}))
        database.register("towns", pa.table({"x": lon, "y": lat, "t": range(TOWNS)}))
        database.execute(f"""
            SET enable_progress_bar = false;
            CREATE MACRO draw(n, k) AS (hash(n * 16 + k + {seed << 40}) >> 11) / 2 ** 53;
            CREATE MACRO spread(n, k) AS
                (draw(n, k) + draw(n, k + 1) - 1) * CASE WHEN draw(n, 9) < 0.12 THEN 2 ELSE 0.4 END;
            COPY (
                SELECT 600000000000000000 + n AS id,
                    t * 100000 + floor(draw(n, 0) ** 2 * 3000)::INTEGER AS user_id,
                    TIMESTAMP '2015-01-05'
                        + to_seconds(floor(draw(n, 1) * {weeks * 604_800})) AS time,
                    round(y + spread(n, 2), 5) AS lat, round(x + spread(n, 4), 5) AS lon,
                    CASE WHEN draw(n, 6) < 0.02
                        THEN phrase || ' ' || string_split('{_ON_TOPIC}', ' ')[1 + n % 8]
                        ELSE phrase END AS text
                FROM range({posts}) AS numbers(n)
                JOIN towns ON t = floor(draw(n, 7) ** 2 * {TOWNS})
                JOIN phrases ON p = floor(draw(n, 8) * {len(phrases)})
            ) TO '{str(path).replace("'", "''")}'""")


if __name__ == "__main__":
    write_posts(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))
