-- Macros for the parts of posts that platforms nest or mark up.

CREATE MACRO each_of(cell, path) AS
    list_filter(json_at(cell, path), lambda item: item <> '');

CREATE MACRO paragraphs(parts) AS joined(list_filter(parts, lambda line: line <> ''), chr(10));

CREATE MACRO without_tags(cell) AS regexp_replace(cell, '<[^>]*>', '', 'g');

CREATE MACRO tweet_text(cell) AS
    replace(replace(replace(cell, '&lt;', '<'), '&gt;', '>'), '&amp;', '&');

-- Splitting at the entities leaves text at the odd places and their names at the even ones.
CREATE MACRO html_text(cell) AS trim(joined(list_transform(
    string_split(regexp_replace(
        without_tags(regexp_replace(cell, '(?i)<br ?/?>|</(p|div|li|h\d|blockquote)>', chr(10), 'g')),
        '&(#?\w+);', chr(31) || '\1' || chr(31), 'g'), chr(31)),
    lambda part, place: CASE WHEN place % 2 = 1 THEN part ELSE coalesce(
        list_transform([TRY_CAST(replace(part[2:], 'x', '0x') AS INTEGER)], lambda code: CASE
            WHEN part LIKE '#%' AND (code BETWEEN 1 AND 55295 OR code BETWEEN 57344 AND 1114111)
            THEN chr(code) END)[1],
        getvariable('entity_characters')[list_position(getvariable('entity_names'), part)],
        '&' || part || ';') END), ''), ' ' || chr(10));

-- Objects with an id or only a name, or, in twarc-csv, bare "@names".
CREATE MACRO v2_mentions(cell) AS list_transform(each_of(cell, '$[*]'), lambda item: CASE
    WHEN item LIKE '{%' THEN coalesce(item ->> 'id', item ->> 'username')
    ELSE ltrim(item, '@') END);

-- Plain text, or a list of plain and formatted pieces.
CREATE MACRO telegram_text(cell) AS CASE
    WHEN regexp_matches(cell, '^\[["{]') AND json_valid(cell) THEN joined(list_transform(
        json_extract(cell, '$[*]'), lambda piece: coalesce(piece ->> 'text', piece ->> '$')), '')
    ELSE cell END;

CREATE MACRO handles_in(cell) AS CASE WHEN contains(cell, '@') THEN
    regexp_extract_all(cell, '(?:^|[^\w@./])@(\w+(?:[.@-]\w+)*)', 1) END;
