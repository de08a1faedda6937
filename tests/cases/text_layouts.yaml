guesses are noted:
  values: {count(*): 1}
  runs:
    - {text: "a;b\n3;4\n", notes: ["the delimiter is taken to be ';'$"]}
    - {text: "Sales,,\na,b,c\n1,2,3\n", notes: ["line 2 is taken as the header, and what is above it as a title$"]}
    - {text: ",a\n0,1\n", notes: []}
a firm named Total is data:
  values: {count(*): 3}
  runs:
    - text: "firm,n\nShell,100\nBP,200\nTotal,250\n"
    - text: "firm,land,n\nShell,UK,100\nEni,IT,200\nTotal,FR,900\n"
    - text: "firm,land,n\nShell,UK,100\nEni,IT,200\nTotal,,50\n"
    - text: "firm,n\nShell,100\nBP,200\nTotalEnergies,300\n"
    - text: "id,n\n1,1\n2,2\n,3\n"
    - text: "firm,n\nShell,100\nBP,200\nEni,\n"
    - {text: "firm,n\nShell,100\nTotal,3\nBP,7\nEni,8\n", values: {count(*): 4}}
    - {text: "id,a,b\n1,5,2\n2,7,3\n3,8,1\n6,,\n", values: {count(*): 4}}
a file with one plausible reading needs no setting:
  values: {count(*): 2}
  runs:
    - text: "land,2019,2020\nDE,83.1,83.2\nFR,67.2,67.4\n"
    - text: "land,1/22/20,1/23/20\nDE,1,2\nFR,3,4\n"
    - text: "land,2024-01,2024-02\nDE,1,2\nFR,3,4\n"
    - text: "id|note\n1|\"x|y\"\n2|\"x|y\"\n"
    - text: "\"a\",\"dir\",\"o\"\n1,\"C:\\data\\\",\"ann\"\n2,\"D:\\x\",\"bob\"\n"
    - text: "emails\na@x.org;b@x.org\nc@x.org;d@x.org\n"
    - text: "name\n\nann\n"
    - text: ",0,1\n0,5,6\n1,7,8\n"
    - text: "id,1,2\n7,5,6\n8,7,8\n"
    - text: "name,town\nann,Bonn\nbob,Bern\n"
    - {text: "Export\nname;city\nx;y\nz;w\n", values: {count(city): 2}}
    - {text: "Export;\nname;city\nx;y\nz;w\n", values: {count(city): 2}}
    - {text: "n\n1\n\n2\n", values: {count(*): 3, count(n): 2}}
a header that goes on in the next line:
  text: ["id,name,Contact,\n,,mail,city\n", &people "1,Ann,a@x.org,Bonn\n2,Bob,b@x.org,Ulm\n"]
  runs:
    - {checks: [{check: not_null, column: id}], raises: data, says: "line 2: this line may be more of the header"}
    - {source: {header_row: 2}, values: {count(city): 2}}
    - {source: {header_row: 1}, values: {count(*): 3}}
    - {text: ["id,name,mail,city\n,,none,Rome\n", *people], values: {count(mail): 3}}
    - {text: ["id,name,mail,\n0,Eve,none,Rome\n", *people], values: {count(mail): 3}}
a delimiter in a file of one column:
  text: "remark\nlate;damaged\nlost;found\nx;y\n"
  runs:
    - {checks: &count [{check: row_count, min: 0}], raises: data, says: a file with one column}
    - {source: {delimiter: ","}, values: {count(remark): 3}}
    - {text: "remark\nfine\nlate;damaged\nlost;found\n", values: {count(*): 3, max(remark): lost;found}}
another quote:
  text: "a,b\n'x,''y''\n',\"z\n"
  source: {quote: "'"}
  values: {max(a): "x,'y'\n", max(b): '"z'}
strict guesses nothing:
  source: {strict: true}
  runs:
    - text: "a ,d\n\"1,5\",31.01.2024\n,\n"
      values: {count(*): 2, max(CAST(`a ` AS STRING)): "1,5", max(CAST(d AS STRING)): 31.01.2024}
      notes: []
    - {text: ["Sales\n", &clean "ort,preis,tag\nKöln,1234.5,2024-01-31\nZürich,2.25,2024-02-01\n"], checks: *count, raises: data, says: line 2}
    - {text: "ort;preis;tag\r\nKöln;1.234,5;31.01.2024\r\nZürich;2,25;01.02.2024\r\n", checks: *count, raises: data, says: line 2}
a stray line is refused by its place:
  checks: *count
  raises: data
  runs:
    - {text: "Our towns\n\ntown\nBonn\n", says: may be a title}
    - {text: [*clean, "\nExported by,Sales\n"], says: "line 5: this line has"}
    - {text: [*clean, "\na,b,c,d\n", ["x,1,2024-01-01\n", 9]], says: "line 5: this line has"}
    - {text: ["a,b,\n", ["1,2,\n", 2000], "1,2,3\n"], says: "line 2002: this line has a value in a column with no name"}
    - {text: [["name,town\nann,Bonn\n", 2]], checks: [{check: not_null, column: town}], says: "line 3: this line repeats the header"}
a broken JSON array:
  file: data.json
  checks: *count
  raises: data
  runs:
    - {text: "[1, 2]", says: expected an object}
    - {text: '[{"a": 1} {"a": 2}]', says: expected a comma}
    - {text: "[{\"a\": 1},\n]", says: "line 2: expected an object"}
    - {text: '[{"a": 1}] [{"a": 2}]', says: nothing after the array}
    - {text: '[{"a": }]', says: "expected a value, in row 1"}
a single JSON object is a row:
  file: data.json
  values: {count(*): 1}
  runs:
    - text: '{"id": 1, "tags": ["a"], "home": {"x": 1}}'
    - text: '{"user": {"name": "x", "age": 3}}'
    - text: '{"user": {"name": "x"}, "order": {"id": 3}}'
    - text: '{"tags": ["a"], "sizes": [1, 2]}'
    - text: '{"items": [{"id": 1}, {"id": 2}]}'
    - text: '[{"home": {"x": 1}, "work": {"x": 2}}]'
    - text: ['{"x":1,"y":2}', "\n"]
    - text: '{"x":1,"y":2}'
    - text: '{"id":1,"name":"x"}'
    - text: '{"a":{"b":{"c":1}}}'
    - {file: data.jsonl, text: ['{"home": {"x": 1}, "work": {"x": 2}}', "\n"]}
    - {file: data.jsonl, text: '{"home":{"x":1,"y":2}}'}
    - {file: data.jsonl, text: '{"x":1,"y":2}'}
    - {file: part-00000.json, text: ['{"tags": ["a"]}', "\n"]}
a mistake in the source block:
  text: *clean
  checks: *count
  raises: suite
  runs:
    - {source: {delimeter: ;}, says: "did you mean 'delimiter'"}
    - {source: {delimiter: ;;}, says: one ASCII character}
    - {source: {encoding: klingon}, says: there is no encoding}
    - {source: {encoding: utf-8//IGNORE}, says: there is no encoding}
    - {source: {header_row: -1}, says: counted from 1}
    - {source: {header_row: 9}, says: no record starts on it, raises: data}
    - {source: {types: {preis: money}}, says: money}
    - {source: {types: {pries: double}}, says: "did you mean 'preis'"}
    - {source: {date_format: dd/mm/yyyy}, says: "lacks the year, the month or the day"}
    - {source: {date_format: "%d/%m/%Y"}, says: unknown letter}
    - {source: {null_values: [null]}, says: put NULL in quotes}
    - {source: {ragged_lines: skip}, says: error or fail}
what only looks untidy is left alone:
  file: data
  runs:
    - {text: ",name\nx,y\nu,v\n", values: {count(*): 2, max(CAST(`` AS STRING)): x}}
    - {text: "a,,c\nx,y,z\nu,v,w\n", values: {count(*): 2, max(CAST(a AS STRING)): x}}
    - {text: "a,b\n,\n1,2\n", values: {count(*): 2, max(CAST(a AS STRING)): "1"}}
    - {text: "a;b\n555 123 456;x\n", values: {count(*): 1, max(CAST(a AS STRING)): 555 123 456}}
    - {text: "a;b\n192.168.100.200;x\n", values: {count(*): 1, max(CAST(a AS STRING)): 192.168.100.200}}
    - {text: "a;b\n1,2,3;x, y\n", values: {count(*): 1, max(CAST(a AS STRING)): "1,2,3"}}
    - {text: "a,b\n 1,x\n2, y\n", values: {count(*): 2, max(CAST(a AS STRING)): "2"}}
    - {text: "#id,name\nx,y\nu,v\n", values: {count(*): 2, "max(CAST(`#id` AS STRING))": x}}
    - {text: "[id],[name]\nx,y\n", values: {count(*): 1, "max(CAST(`[id]` AS STRING))": x}}
    - {text: "ORCID,name\nx,y\n", values: {count(*): 1, max(CAST(ORCID AS STRING)): x}}
quotes that the first rows do not settle:
  file: data.tsv
  text: ["id\ttitle\n", &plain ["1\tPlain\n", 150000], "2\t\"Heroes\n3\tLow\n4\t12\"\n"]
  runs:
    - {checks: *count, raises: data, says: "line 150002: a quote may open"}
    - {source: {quote: none}, values: {count(*): 150003}}
    - {source: {quote: '"'}, values: {count(*): 150001}}
    - {text: ["id\ttitle\n", *plain, "2\t\"two\nlines\"\n"], values: {count(*): 150001}}
    - {text: "id\tt\n1\tLow\n2\t\"Heroes\"\n", values: {sum(id): 3, max(length(t)): {error: "quote: none"}}}
