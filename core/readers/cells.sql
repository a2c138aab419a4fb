-- Macros that turn cells, as people and platforms write them, into values.
-- A macro evaluates its argument at each mention, so the cheap case always comes first.
-- Never put TRY() inside CASE or coalesce: there DuckDB 1.5 returns the values of other rows.

CREATE MACRO tidy(cell) AS CASE
    WHEN cell LIKE ' %' OR cell LIKE '% ' OR cell = '' THEN nullif(trim(cell), '') ELSE cell END;

-- Null for an empty list, and unlike array_to_string it evaluates its argument once.
CREATE MACRO joined(parts, separator) AS list_aggr(parts, 'string_agg', separator);

CREATE MACRO means_nothing(cell) AS
    regexp_full_match(cell, '(?i)[\s\pZ]*(|#?n/?a|nan|nat|null|none|nil|\\N|-+|\?)[\s\pZ]*');

CREATE MACRO ascii_digits(cell) AS CASE
    WHEN strlen(cell) = length(cell) THEN cell
    ELSE regexp_replace(regexp_replace(
        translate(cell, '٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹０１２３４５６７８９−–－٫．：／',
                        '012345678901234567890123456789---..:/'),
        '\pZ', ' ', 'g'), '\p{Cf}', '', 'g') END;

-- An id that passed through a column of decimals ends in ".0".
CREATE MACRO exact_id(cell) AS CASE
    WHEN strlen(cell) > 4 AND cell NOT LIKE '%.0' THEN cell
    WHEN regexp_full_match(cell, '\d+\.0') THEN cell[:-3]
    WHEN NOT means_nothing(cell) THEN cell END;

-- NA is a missing value, except among other two-letter codes, where it is Namibia.
CREATE MACRO region_code(cell, among_countries) AS
    CASE WHEN cell = 'NA' AND among_countries THEN cell ELSE exact_id(cell) END;
CREATE MACRO are_countries(cell) AS coalesce(
    avg(regexp_full_match(nullif(cell, 'NA'), '[A-Z]{2}')::INTEGER) > 0.5, false);

-- Callers who hide their number are not all one person. Numeric ids, below 'A', skip the search.
CREATE MACRO author_id(cell) AS CASE
    WHEN cell < 'A' OR NOT regexp_matches(cell, '(?i)^\[?(?:anon|an[oó]nim[oa]|anonym\w*|unknown|withheld|'
        || 'private|hidden|restricted|deleted|inconnue?|masqu[eé]|desconocid[oa]|unbekannt|مجهول)\]?$')
    THEN exact_id(cell) END;

CREATE MACRO whole_number(cell) AS TRY_CAST(CASE
    WHEN regexp_full_match(cell, '\d{1,3}([.,\pZ]\d{3})+') THEN regexp_replace(cell, '\D', '', 'g')
    ELSE cell END AS BIGINT);

CREATE MACRO decimal_number(cell) AS coalesce(
    TRY_CAST(cell AS DOUBLE),
    TRY_CAST(replace(cell::VARCHAR, ',', '.') AS DOUBLE),
    TRY_CAST(replace(ascii_digits(cell::VARCHAR), ',', '.') AS DOUBLE));

CREATE MACRO numbers_in(cell) AS
    regexp_extract_all(cell, '-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?')::DOUBLE[];

CREATE MACRO sexagesimal(cell, sides) AS CASE WHEN regexp_full_match(cell, '(?i)[' || sides || '-]? *'
        || '\d+(\.\d+)?( *[°º]|[ °º]+\d+(\.\d+)?[''′’] *(\d+(\.\d+)?(["″”]|'''')?)?)? *[' || sides || ']?')
    THEN CASE WHEN regexp_matches(cell, '(?i)[sw-]') THEN -1 ELSE 1 END * list_inner_product(
        list_resize(numbers_in(ltrim(cell, '-')), 3, 0), [1, 1 / 60, 1 / 3600]) END;

-- Also 38.19 N and 38°11'24"N.
CREATE MACRO latitude(cell) AS coalesce(
    decimal_number(cell), sexagesimal(trim(replace(cell::VARCHAR, ',', '.')), 'ns'));

CREATE MACRO longitude(cell) AS coalesce(
    decimal_number(cell), sexagesimal(trim(replace(cell::VARCHAR, ',', '.')), 'ew'));

-- Two coordinates in one cell, as text. What cannot be split stays whole, and so is unreadable.
CREATE MACRO coordinate_pair(cell) AS CASE
    WHEN regexp_matches(cell, '(?i)^(?:point ?z? ?)?[(\[]') THEN numbers_in(cell)::VARCHAR[]
    WHEN regexp_matches(cell, '(?i)[ns].*[ew]$')
        THEN string_split(regexp_replace(cell, '(?i)([ns])[ ,;]*', '\1;'), ';')
    WHEN contains(cell, ';') THEN string_split(cell, ';')
    WHEN contains(cell, ' ') THEN string_split_regex(cell, ' *,? +,?')
    WHEN len(string_split(cell, ',')) = 2 THEN string_split(cell, ',')
    WHEN means_nothing(cell) THEN NULL ELSE [cell || ' ?', cell || ' ?'] END;

-- Text cut at a length limit can end in half an emoji, which a strict JSON parser refuses.
CREATE MACRO without_half_emoji(doc) AS regexp_replace(
    doc, '(?i)(\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|\\ud[89a-f]\w\w', '\1', 'g');

CREATE MACRO json_at(cell, path) AS
    json_extract_string(CASE WHEN json_valid(cell) THEN cell END, path);

-- A field of the retweeted post among a v2 tweet's `referenced_tweets`.
CREATE MACRO retweeted(referenced, name) AS CASE WHEN contains(referenced, '"retweeted"') THEN
    json_extract_string((json_at(referenced, '$[*]')::VARCHAR[])[
        list_position(json_at(referenced, '$[*].type')::VARCHAR[], 'retweeted')], '$.' || name) END;
