-- One expression on each line, over the table in tests/python/expr/test_spark_oracle.py. In every row,
-- Parshall must give what Spark gives, or raise where Spark raises.

-- Literals and precedence
1 + 2 * 3 - 4 / 8
-2147483648 - i
-9223372036854775808 + t
9223372036854775808 + i
1.50 * 2.5
1e3 + 1.5D + 2F + 1.5BD + 1L + 1S + 1Y
.5 + 5. + 1E-2
- - i
-t
+i
'a' 'b' || "c" || 'it\'s' || '\u00e9\t\101\%' || r'\n'
NOT b AND i > 0 OR l < 0
i > 0 = b
i + 1 || 'x'
i & 6 | 1 ^ 3
1 /* a comment */ + i -- another
DATE '2024-02-29'
TIMESTAMP '2024-02-29 12:30:00.25+02:00'
I + `i`
NULL + i
NULL = s

-- Comparison and logic
d = d
d > 1e308
d >= 0
d < 0
d <= 0.1
d = 0
d <> 0.1
d > CAST('inf' AS DOUBLE)
d = CAST('nan' AS DOUBLE)
f = 0.1
f = 0.1F
0 < d
2.5 >= i
i < 2.5
i = 7.0
l > 9223372036854775806
l < 9999999999999999999 OR l IS NULL
m > 1.005
m = 1.5
w >= 0.5
i <=> NULL
i <=> l
i IS DISTINCT FROM t
s IS NOT DISTINCT FROM p
b IS TRUE
b IS NOT FALSE
b IS UNKNOWN
b AND NULL
b OR NULL
b = 'true'
i BETWEEN 0 AND 7
i NOT BETWEEN t AND l
d BETWEEN 0 AND 3
s BETWEEN 'A' AND 'b'
day BETWEEN '2000-01-01' AND '2024-02-29'
ts > '2024-02-29'
day = ts
day < ts
i IN (0, 7, -3)
i IN (7, NULL)
i NOT IN (7, NULL)
i IN (t, l, 1)
d IN (0, 0.1, CAST('NaN' AS DOUBLE))
m IN (1.5, 0)
s IN ('', 'héllo wörld', 'x')
day IN ('2024-02-29', '1969-12-31')
b IN (true)
n > 5
n = 1.5
n + 1
n * 1.5
s < p

-- What a condition excludes raises nothing
i <> 0 AND 10 / i > 1
i = 0 OR 10 / i > 1
CASE WHEN i = 0 THEN 0 ELSE 10 / i END
CASE WHEN i > 100 THEN 1 WHEN i + 1 > 0 THEN 2 END
CASE i WHEN 0 THEN 'zero' WHEN 7 THEN 'seven' ELSE 'other' END
CASE WHEN b THEN i ELSE m END
CASE WHEN b THEN day ELSE ts END
CASE WHEN b THEN s END
CASE WHEN 1 / i > 0 THEN true ELSE b END
if(i = 0, NULL, 1 / i)
coalesce(i, 1 / 0)
coalesce(NULL, s, 'none')
coalesce(f, i)
(1 / i) IS NULL
nvl(m, 0)
ifnull(b, true)
nullif(i, 7)
nullif(s, '')
nvl2(i, s, p)
isnan(d)
isnan(i)
nanvl(d, 0)
isnull(s) OR isnotnull(d)
greatest(i, t, NULL)
greatest(d, 1)
least(d, f)
least(s, p)
greatest(day, DATE '2000-01-01')
try_divide(i, t)
try_add(i, i)
try_subtract(l, 1)
try_multiply(w, w)

-- Maths
abs(i)
abs(t)
abs(d)
abs(m)
sign(d)
sign(i)
round(d)
round(d, 2)
round(d, -1)
round(f, 1)
round(m, 1)
round(m)
round(m, -1)
round(m, 5)
round(w, 3)
round(i, -1)
round(t, -1)
bround(d)
bround(d, 2)
bround(m, 1)
bround(i, -1)
floor(d)
ceil(d)
floor(m)
ceiling(m)
floor(w)
floor(i)
sqrt(d)
cbrt(i)
exp(t)
ln(d)
log(d)
log(2, i)
log10(m)
log2(l)
pow(d, 2)
power(t, d)
pmod(i, 5)
pmod(i, -5)
pmod(d, 2)
pmod(m, 2)
mod(l, 10)
sin(t) + cos(t) + tan(t)
asin(d) + acos(d)
atan(d) + atan2(d, i)
degrees(t) + radians(t) + pi()
m * 100
m / 3
1 / m
m + 0.001
m % 2
m div 0.7

-- Strings
length(s)
length(i)
char_length(d)
octet_length(s)
upper(s)
lower(s)
upper(p)
lower(p)
trim(s)
ltrim(s)
rtrim(s)
btrim(s, 'hé d')
ltrim('h ', s)
substring(s, 2)
substring(s, 2, 3)
substr(s, -3, 2)
substr(s, 0, 2)
substr(s, -20, 12)
substr(s, t, i)
left(s, 2)
left(s, t)
right(s, 4)
right(s, t)
concat(s, '-', i)
s || p
concat_ws('/', s, p, i)
concat_ws(p, 'a', 'b')
replace(s, 'l', 'LL')
replace(s, p)
startswith(s, p)
endswith(s, 'd')
contains(s, p)
instr(s, 'l')
instr(s, p)
locate('l', s, 4)
locate(p, s, t)
position('ö', s)
lpad(s, 14, 'é*')
rpad(s, 3)
lpad(s, t, p)
reverse(s)
split_part(s, ' ', 2)
split_part(s, 'l', -1)
split_part(s, p, t)
s LIKE 'h_llo%'
s LIKE '%'
s LIKE ''
s NOT LIKE '%\\_%'
s LIKE '%!%%' ESCAPE '!'
s LIKE '%.%'
s ILIKE 'HÉ%'
s RLIKE '^[a-z]+$'
s NOT RLIKE '\\s'
s REGEXP 'w.rld'
regexp_like(n, '^-?\\d+$')
regexp_extract(s, '(\\w)(l+)', 2)
regexp_extract(s, '[a-z]+', 0)
regexp_extract(s, '(x)?l')
regexp_replace(s, '(l+)', '<$1>')
regexp_replace(s, '[^a-z]', '\\\\')

-- Dates and times
year(day)
year(ts)
quarter(day)
month(day)
day(day)
dayofweek(day)
weekday(day)
dayofyear(day)
weekofyear(day)
hour(ts)
minute(ts)
second(ts)
hour(day)
year(stamp)
extract(YEAR FROM ts)
extract(SECOND FROM ts)
extract(DOW FROM day)
date_part('week', ts)
last_day(day)
date_add(day, t)
date_sub(ts, 1)
datediff(day, ts)
add_months(day, t)
months_between(ts, day)
make_date(2024, t, 29)
trunc(day, 'month')
trunc(day, 'WEEK')
trunc(day, 'quarter')
trunc(day, 'nonsense')
date_trunc('hour', ts)
date_trunc('year', ts)
unix_seconds(ts)
unix_millis(ts)
unix_micros(ts)
timestamp_seconds(i)
date(ts)
to_date(stamp)
to_timestamp(stamp)
try_to_timestamp(stamp)
try_to_date(stamp)
try_to_timestamp(stamp, 'yyyy-MM-dd HH:mm:ss')
to_date('29/02/2024', 'dd/MM/yyyy')
to_timestamp('20240229T1', "yyyyMMdd'T'H")
to_date('30/02/2024', 'dd/MM/yyyy')
try_to_timestamp('2024-03-05T08:15:00+05:30', "yyyy-MM-dd'T'HH:mm:ssXXX")
try_to_timestamp('2024-03-05T08:15:00Z', "yyyy-MM-dd'T'HH:mm:ssXXX")
try_to_timestamp('2024-03-05T08:15:00z', "yyyy-MM-dd'T'HH:mm:ssXXX")
try_to_timestamp('2024-03-05T08:15:00-00:00', "yyyy-MM-dd'T'HH:mm:ssXXX")
try_to_timestamp('2024-03-05T08:15:00', "yyyy-MM-dd'T'HH:mm:ssXXX")
try_to_timestamp('2024-03-05T08:15:00+0530', "yyyy-MM-dd'T'HH:mm:ssXXX")
try_to_timestamp('2024-03-05T08:15:00+19:00', "yyyy-MM-dd'T'HH:mm:ssXXX")
try_to_timestamp('2024-03-05T08:15:00+05', "yyyy-MM-dd'T'HH:mm:ssX")
try_to_timestamp('2024-03-05T08:15:00-0530', "yyyy-MM-dd'T'HH:mm:ssX")
try_to_timestamp('2024-03-05T08:15:00Z', "yyyy-MM-dd'T'HH:mm:ssX")
try_to_timestamp('2024-03-05T08:15:00+0530', "yyyy-MM-dd'T'HH:mm:ssXX")
try_to_timestamp('2024-03-05T08:15:00+05', "yyyy-MM-dd'T'HH:mm:ssXX")
try_to_timestamp('2024-03-05T08:15:00+05:30:15', "yyyy-MM-dd'T'HH:mm:ssXXXXX")
try_to_timestamp('2024-03-05T08:15:00+05:30', "yyyy-MM-dd'T'HH:mm:ssXXXXX")
try_to_timestamp('2024-03-05T08:15:00+00:00', "yyyy-MM-dd'T'HH:mm:ssxxx")
try_to_timestamp('2024-03-05T08:15:00Z', "yyyy-MM-dd'T'HH:mm:ssxxx")
try_to_timestamp('2024-03-05T08:15:00-0800', "yyyy-MM-dd'T'HH:mm:ssZ")
try_to_timestamp('2024-03-05T08:15:00+0000', "yyyy-MM-dd'T'HH:mm:ssZ")
to_date('2024-01-01 23:30 -05:00', 'yyyy-MM-dd HH:mm XXX')
to_timestamp('08:15:00.123456789', 'HH:mm:ss.SSSSSSSSS')
date_format(ts, 'SSSSSSSS X XXX x xx xxx Z ZZZZZ')
ts < TIMESTAMP '2024-02-29 00:00:00.000000001'
date_format(ts, 'yyyy/MM/dd HH:mm:ss.SSS')
date_format(day, 'd.M.yy')
date_format(ts, 'E EE EEE EEEE, MMM MMMM L LL LLL LLLL, h hh K KK k kk a')
try_to_timestamp(date_format(ts, 'ddMMMyyyy h:mm a'), 'ddMMMyyyy h:mm a')
try_to_date(upper(date_format(ts, 'MMMM d, yyyy')), 'MMMM d, yyyy')
try_to_date(date_format(ts, 'd MMMM yyyy'), 'd MMM yyyy')
try_to_date(lower(date_format(ts, 'LLL yyyy')), 'LLLL yyyy')
try_to_date('Feb ' || t, 'MMM M')
try_to_timestamp(row * 3 || ' pm', 'h a')
try_to_timestamp(row * 3 || ' AM', 'K a')
try_to_timestamp(row * 3 || ' PM', 'H a')
try_to_timestamp(CAST(row * 3 AS STRING), 'h')
try_to_timestamp(CAST(row * 3 AS STRING), 'k')
try_to_timestamp(row * 3 || ' 3', 'H h')
try_to_timestamp('PM', 'a')
monthname(day) || dayname(ts) || dayname(stamp)
next_day(day, 'mo') || next_day(ts, 'SUN') || next_day(day, 'Thursday')
next_day(day, if(b, 'Fr', p))
unix_date(day)
date_from_unix_date(t)
unix_timestamp(stamp)
unix_timestamp(ts) + to_unix_timestamp(day) + unix_timestamp('3 Feb 2024', 'd MMM yyyy')
from_unixtime(i) || from_unixtime(m, 'ss MMM')
timestamp_millis(i)
timestamp_millis(l)
timestamp_micros(l DIV 2)
make_timestamp(2024, 2, 29, t, row * 8, m)
make_timestamp(2024, 3, 31, row, 30, 60, 'Europe/Berlin')
make_timestamp(2024, 12, 31, 23, 59, 59.9 + row / 10)
timestampadd(MONTH, t, ts)
timestampadd(year, i, day)
timestampadd(HOUR, l, ts)
timestampadd(SECOND, m, stamp)
dateadd(WEEK, t, day) || date_add(QUARTER, row, ts)
timestampdiff(MONTH, day, ts)
timestampdiff(HOUR, stamp, ts)
datediff(WEEK, ts, day) + date_diff(YEAR, day, ts) + timediff(MILLISECOND, ts, day)
from_utc_timestamp(ts, 'America/New_York')
from_utc_timestamp(stamp, '+05:30')
to_utc_timestamp(day, 'PST')
to_utc_timestamp(ts, if(b, 'Asia/Tokyo', p))
convert_timezone('Asia/Kolkata', ts)
convert_timezone('Europe/London', 'America/Los_Angeles', stamp)
day + 1
day - t
day + INTERVAL 1 MONTH
day - INTERVAL 2 YEARS
day + INTERVAL 3 DAYS
day + INTERVAL '3' DAY
day + INTERVAL 36 HOURS
INTERVAL 1 WEEK + ts
ts - INTERVAL '1 day 2 hours'
ts + INTERVAL 1 MONTH
ts + INTERVAL -1.5 SECONDS
ts + INTERVAL '1 02:03:04.5' DAY TO SECOND
ts + INTERVAL '-1-2' YEAR TO MONTH
ts + INTERVAL 1 HOUR * t
ts + INTERVAL 1 DAY / 3
ts - day > INTERVAL 1 HOUR
day - DATE '2000-01-01' < INTERVAL 30 DAYS
ts + (ts - TIMESTAMP '2000-01-01') / 2
current_date() > day
current_timestamp > ts

-- Casts from text, beyond the grid of casts in the test
TRY_CAST(n AS INT)
TRY_CAST(n AS TINYINT)
TRY_CAST(n AS DOUBLE)
TRY_CAST(n AS DECIMAL(4,1))
TRY_CAST(n AS BOOLEAN)
TRY_CAST(stamp AS DATE)
TRY_CAST(stamp AS TIMESTAMP)
TRY_CAST(l AS INT)
TRY_CAST(d AS BIGINT)
TRY_CAST(d AS DECIMAL(3,2))
TRY_CAST(1 / i AS INT)
TRY_CAST('x' AS INT)
n::double

-- Nested values
r.a
r.a + 1
r.inner.x
r.inner IS NULL
r IS NOT NULL
size(list)
