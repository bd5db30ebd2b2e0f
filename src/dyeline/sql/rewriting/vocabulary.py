"""All that a query may be made of. Each function here computes from its arguments alone, or reads the clock."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_AGGREGATES = """
    any_value approx_count_distinct approx_distinct approx_percentile approx_quantile approx_quantiles arbitrary arg_max
    arg_min argmax argmin array_agg avg bit_and bit_or bit_xor bool_and bool_or collect_list collect_set corr count
    count_if countif covar_pop covar_samp cume_dist dense_rank every first first_value group_concat grouping grouping_id
    histogram kurtosis lag last last_value lead list listagg logical_and logical_or map_agg max max_by mean median min
    min_by mode nth_value ntile percent_rank percentile percentile_approx percentile_cont percentile_disc product
    quantile quantile_cont quantile_disc rank ratio_to_report regr_avgx regr_avgy regr_count regr_intercept regr_r2
    regr_slope row_number skewness std stddev stddev_pop stddev_samp string_agg sum total var_pop var_samp variance"""
_NUMBERS = """
    abs acos asin atan atan2 bit_count cbrt ceil ceiling cos cosh cot degrees div div0 exp floor gcd is_nan isfinite
    isinf isnan lcm ln log log10 log2 mod pi pmod pow power radians rand random round safe_add safe_divide safe_multiply
    safe_subtract sign sin sinh sqrt tan tanh to_decimal to_double to_number trunc truncate try_divide try_to_number
    width_bucket"""
_TEXT = """
    ascii base64 bit_length btrim char char_length character_length charindex chr concat concat_ws contains
    contains_substr conv convert_from convert_to crc32 decode editdistance encode ends_with endswith farm_fingerprint
    field find_in_set format format_number from_base64 from_hex from_utf8 hash hex initcap instr lcase left len length
    levenshtein locate lower lpad ltrim md5 mid octet_length position prefix printf quote_ident quote_literal
    regexp_contains regexp_count regexp_extract regexp_extract_all regexp_full_match regexp_instr regexp_like
    regexp_match regexp_matches regexp_replace regexp_split_to_array regexp_substr repeat replace reverse right rpad
    rtrim sha1 sha2 sha256 sha512 soundex space split split_part starts_with startswith str_split string_split
    string_to_array strip_accents strlen strpos substr substring substring_index suffix to_base64 to_char to_hex to_utf8
    to_varchar translate trim ucase unhex unicode upper"""
DATE_FUNCTIONS = _words("""
    add_months adddate age convert_timezone convert_tz curdate current_date current_datetime current_time
    current_timestamp date date_add date_bin date_diff date_format date_from_parts date_parse date_part date_sub
    date_trunc dateadd datediff datepart datetime datetime_add datetime_diff datetime_sub datetime_trunc day day_of_week
    day_of_year dayname dayofmonth dayofweek dayofyear epoch epoch_ms format_date format_datetime format_timestamp
    from_iso8601_date from_iso8601_timestamp from_unixtime from_utc_timestamp generate_date_array hour isodow julianday
    justify_days justify_interval last_day last_day_of_month make_date make_interval make_time make_timestamp makedate
    minute month monthname months_between next_day now parse_date parse_datetime parse_timestamp quarter second
    str_to_date strftime strptime subdate time time_bucket timeadd timediff timestamp timestamp_add timestamp_diff
    timestamp_micros timestamp_millis timestamp_seconds timestamp_sub timestamp_trunc timestampadd timestampdiff
    timezone to_date to_days to_timestamp to_unixtime to_utc_timestamp today try_strptime try_to_date try_to_timestamp
    unix_date unix_seconds unix_timestamp unixepoch utc_timestamp week weekday weekofyear year yearweek""")
_CHOICES = """
    coalesce equal_null greatest if iff ifnull iif isnull least nullif nullifzero num_nonnulls num_nulls nvl nvl2
    pg_typeof try typeof zeroifnull"""
_COLLECTIONS = """
    array array_append array_cat array_concat array_construct array_contains array_distinct array_intersect array_join
    array_length array_max array_min array_position array_prepend array_remove array_size array_slice array_sort
    array_to_json array_to_string array_union array_upper cardinality element_at flatten from_json generate_array get
    get_json_object get_path json json_agg json_array json_array_length json_arrayagg json_build_array json_build_object
    json_contains json_extract json_extract_path json_extract_path_text json_extract_scalar json_extract_string
    json_format json_group_array json_group_object json_keys json_length json_object json_object_agg json_parse
    json_query json_type json_typeof json_unquote json_valid json_value jsonb_agg jsonb_array_length jsonb_build_array
    jsonb_build_object jsonb_extract_path jsonb_extract_path_text jsonb_object_agg jsonb_pretty jsonb_typeof list_concat
    list_contains list_distinct list_extract list_sort list_value map map_keys map_values named_struct object_construct
    offset ordinal parse_json row row_to_json safe_offset safe_ordinal sequence size slice sort_array struct
    struct_extract struct_pack to_json to_json_string to_jsonb try_parse_json"""
TAKE_LAMBDAS = _words("""
    aggregate all_match any_match array_filter array_transform columns filter list_filter list_reduce list_transform
    map_filter none_match reduce transform zip_with""")
# With the names of their columns, where those are not simply the function's own or its alias.
TABLE_FUNCTIONS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("generate_series", "generate_subscripts", "range", "unnest", "regexp_split_to_table"), ()),
    **dict.fromkeys(("string_to_table", "json_object_keys", "jsonb_object_keys"), ()),
    **dict.fromkeys(("json_array_elements", "json_array_elements_text"), ("value",)),
    **dict.fromkeys(("jsonb_array_elements", "jsonb_array_elements_text"), ("value",)),
    **dict.fromkeys(("json_each", "json_each_text", "jsonb_each", "jsonb_each_text"), ("key", "value")),
    **dict.fromkeys(("explode", "explode_outer"), ("col", "key", "value")),
    "posexplode": ("pos", "col"),
    "flatten": ("seq", "key", "path", "index", "value", "this"),
    "split_to_table": ("seq", "index", "value"),
}
FUNCTIONS = _words(_AGGREGATES + _NUMBERS + _TEXT + _CHOICES + _COLLECTIONS).union(
    DATE_FUNCTIONS, TAKE_LAMBDAS, TABLE_FUNCTIONS
)
DATE_PARTS = _words("""
    year isoyear quarter month week isoweek day dayofweek dayofyear hour minute second millisecond microsecond epoch
    years quarters months weeks days hours minutes seconds""")

# sqlglot's nodes, which may have any of their parts.
NODES = _words("""
    Add Alias Aliases All And Anonymous Any AnyValue ArgMax ArgMin Array ArrayContainedBy ArrayContainsAll
    ArrayOverlaps AtTimeZone Between BitString BitwiseAnd BitwiseLeftShift BitwiseNot BitwiseOr BitwiseRightShift
    BitwiseXor Boolean Bracket ByteString Case Cast Cbrt Ceil CharacterSet Chr Collate Column ColumnDef Columns
    Concat Cube CurrentDate CurrentDatetime CurrentTime CurrentTimestamp CurrentUser DPipe DataType DataTypeParam
    Date DateAdd DateDiff DecodeCase Distinct Div Dot EQ Escape Except Exists Explode Extract Fetch Filter
    FirstValue Floor From GT GTE Glob Group GroupConcat GroupingSets Having HexString ILike Identifier If
    IgnoreNulls In Initcap IntDiv Intersect Interval IntervalSpan Is JSON JSONArrayAgg JSONBContains
    JSONBContainsAllTopKeys JSONBContainsAnyTopKeys JSONBContainsTopKey JSONBExtract JSONBExtractScalar JSONExtract
    JSONExtractScalar JSONKeyValue JSONObject JSONObjectAgg JSONPath JSONPathKey JSONPathRoot JSONPathSubscript
    JSONPathWildcard JSONValue Kwarg LT LTE Lag Lambda LastValue Lead Like Limit LimitOptions List Literal Localtime
    Localtimestamp Map Max Min Mod Mode Mul NEQ National Neg Not NthValue Null NullSafeEQ NullSafeNEQ Offset Or
    Order Ordered Overlaps Overlay Paren ParseJSON PercentileCont PercentileDisc Pivot PivotAlias PositionalColumn
    Pow PropertyEQ Qualify RawString RegexpFullMatch RegexpILike RegexpLike RespectNulls Rollup SafeFunc SimilarTo
    Slice Sqrt Star StartsWith StrPosition Struct Sub Substring TableAlias TableFromRows TableSample Time Timestamp
    ToMap Trim TryCast Tuple Union Unnest UnpivotColumns Values Var Where Window WindowSpec WithinGroup Xor""")
_MODIFIERS = "with_ order limit offset"
# These have parts that write, lock, travel in time or read by other ways, so their harmless ones are listed.
PARTS = {
    "Select": _words(
        f"{_MODIFIERS} expressions distinct from_ joins laterals where group having qualify windows sample"
    ),
    "Subquery": _words(f"{_MODIFIERS} this alias joins pivots sample"),
    "Table": _words("this db catalog alias joins pivots sample only ordinality"),
    "Join": _words("this on using side kind method match_condition"),
    "Lateral": _words("this alias view outer ordinality"),
    "With": _words("expressions recursive"),
    "CTE": _words("this alias materialized"),
}
