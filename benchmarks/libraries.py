"""The speed table's lines beside pandera, cuallee and Great Expectations, on the orders.

Each library gets those of the thirty checks that it can express, and Parshall always runs them all.
Each is timed with its cheapest report. An untimed run with a full one gives the answers to compare.
"""

import os
import re
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import partial
from importlib.metadata import version
from typing import Any, ClassVar

import cuallee
import duckdb
import pandas as pd
import pandera.polars as pandera
import polars as pl
import pyarrow.parquet as pq

import parshall
from items import Item
from orders import ORDERS
from targets import Line, faster
from timing import take_turns
from workload import Answers, answers_of, is_close, suite_of, with_parshall

os.environ["GX_ANALYTICS_ENABLED"] = "false"
import great_expectations as gx

_ESTIMATE = "customers"  # None has an estimate, and an exact count would cost them far more.


def _function_and_column(check: dict[str, Any]) -> tuple[str, str]:
    function, column = re.findall(r"\w+", check["expr"])
    return function, column


def _condition(check: dict[str, Any]) -> str:
    return f"NOT ({check['where']}) OR {check['expr']}" if "where" in check else str(check["expr"])


def _of_one_type(low: float, high: float) -> tuple[float, float]:
    return (low, high) if type(low) is type(high) else (float(low), float(high))


class Library(ABC):
    package: ClassVar[str]
    engine: ClassVar[str]
    left_out: ClassVar[tuple[str, ...]] = (_ESTIMATE,)

    def __init__(self, report: parshall.Report) -> None:
        self.items = {k: item for k, item in ORDERS.thirty.items() if k not in self.left_out}
        self.expected = answers_of(report)

    @abstractmethod
    def read(self, path: str) -> Any:
        """The table, in the engine's memory."""

    @abstractmethod
    def validate(self, data: Any) -> object: ...

    @abstractmethod
    def answers(self, data: Any) -> Answers: ...

    def validate_file(self, path: str) -> object:
        return self.validate(self.read(path))

    def require_agreement(self, data: Any) -> None:
        for name, theirs in self.answers(data).items():
            if not is_close(self.expected[name], theirs):
                sys.exit(f"{name}: Parshall says {self.expected[name]}, {self.package} {theirs}")


class Pandera(Library):
    package, engine = "pandera", "Polars"

    def read(self, path: str) -> pl.DataFrame:
        return pl.read_parquet(path)

    def _check(self, name: str, item: Item, figures: Answers, **options: Any) -> Any:
        def keep_figure(data: Any) -> bool:
            figures[name] = data.lazyframe.select(item.polars).collect().item()
            return bool(figures[name] >= item.check["min"])

        check, options = item.check, {**options, "title": name}
        match check["check"]:
            case "between":
                return pandera.Check.in_range(check["min"], check["max"], **options)
            case "in_set":
                return pandera.Check.isin(check["values"], **options)
            case "matches":
                return pandera.Check.str_matches(check["pattern"], **options)
            case "length":
                return pandera.Check.str_length(check["min"], check["max"], **options)
            case "satisfies":
                condition = pl.sql_expr(_condition(check))
                return pandera.Check(lambda data: data.lazyframe.select(condition), **options)
        return pandera.Check(keep_figure, **options)

    def _errors(self, data: pl.DataFrame, figures: Answers, **options: Any) -> list[Any]:
        checks: dict[str | None, list[Any]] = {name: [] for name in (None, *data.columns)}
        for name, item in self.items.items():
            if item.check["check"] != "not_null":
                checks[item.check.get("column")].append(self._check(name, item, figures, **options))
        columns = {
            name: pandera.Column(checks=checks[name], nullable=False) for name in data.columns
        }
        try:
            pandera.DataFrameSchema(columns, checks=checks[None]).validate(data, lazy=True)
        except pandera.errors.SchemaErrors as errors:
            return list(errors.schema_errors)
        return []

    def validate(self, data: pl.DataFrame) -> object:
        return self._errors(data, {}, n_failure_cases=3)

    def answers(self, data: pl.DataFrame) -> Answers:
        answers = dict.fromkeys(self.items, 0)
        for error in self._errors(data, answers):
            name = (
                f"null_{error.schema.name}" if error.check == "not_nullable" else error.check.title
            )
            answers[name] = len(error.failure_cases)
        return answers


class Cuallee(Library):
    """It fails a null, and its metrics can only be equal to a value or not."""

    package, engine = "cuallee", "Polars"
    left_out = (_ESTIMATE, "rows")

    def __init__(self, report: parshall.Report) -> None:
        super().__init__(report)
        for result in report.checks:
            self.expected[result.id] += result.skipped_rows or 0

    def read(self, path: str) -> Any:
        return pl.read_parquet(path)

    def rules(self, **options: Any) -> Any:
        rules = cuallee.Check(**options)
        for name, item in self.items.items():
            check, column = item.check, item.check.get("column", name)
            match check["check"]:
                case "not_null":
                    rules.is_complete(column)
                case "between":
                    rules.is_between(column, _of_one_type(check["min"], check["max"]))
                case "in_set":
                    rules.is_contained_in(column, check["values"])
                case "matches":
                    rules.has_pattern(column, check["pattern"])
                case "length":
                    rules.satisfies(column, f"length({column}) = {check['min']}")
                case "satisfies":
                    rules.satisfies(column, _condition(check))
                case _:
                    function, column = _function_and_column(check)
                    function = {"avg": "mean", "stddev": "std"}.get(function, function)
                    getattr(rules, f"has_{function}")(column, self.expected[name])
        return rules

    def validate(self, data: Any) -> Any:
        return self.rules().validate(data)

    def answers(self, data: Any) -> Answers:
        answers = dict(zip(self.items, self.validate(data)["violations"], strict=True))
        for name, item in self.items.items():
            if name.endswith(("_avg", "_stddev")):
                del answers[name]  # Their last digits depend on the order of the additions.
            elif item.check["check"] == "metric":
                answers[name] = None if answers[name] else self.expected[name]
        return answers


class CualleeOnDuckDB(Cuallee):
    engine = "DuckDB"

    def read(self, path: str) -> Any:
        connection = duckdb.connect()
        connection.read_parquet(path).to_table("orders")
        return connection

    def validate(self, data: Any) -> Any:
        return self.rules(table_name="orders").validate(data)

    def validate_file(self, path: str) -> object:
        return self.rules(table_name=path).validate(duckdb.connect())


class GreatExpectations(Library):
    package, engine = "great_expectations", "pandas"
    left_out = (_ESTIMATE, "order_value")  # It has no arithmetic on columns.

    def __init__(self, report: parshall.Report) -> None:
        super().__init__(report)
        context = gx.get_context(mode="ephemeral")
        context.variables.progress_bars = {"globally": False}
        asset = context.data_sources.add_pandas("memory").add_dataframe_asset("orders")
        self._batches = asset.add_batch_definition_whole_dataframe("all")

    def read(self, path: str) -> pd.DataFrame:
        return pd.read_parquet(path)

    @staticmethod
    def _expectation(name: str, check: dict[str, Any]) -> Any:
        kinds = gx.expectations
        common = {"meta": {"id": name}, **{k: v for k, v in check.items() if k == "column"}}
        bounds = {f"{k}_value": v for k, v in check.items() if k in ("min", "max")}
        match check["check"]:
            case "row_count":
                return kinds.ExpectTableRowCountToBeBetween(**common, **bounds)
            case "not_null":
                return kinds.ExpectColumnValuesToNotBeNull(**common)
            case "between":
                return kinds.ExpectColumnValuesToBeBetween(**common, **bounds)
            case "in_set":
                return kinds.ExpectColumnValuesToBeInSet(**common, value_set=check["values"])
            case "matches":
                return kinds.ExpectColumnValuesToMatchRegex(**common, regex=check["pattern"])
            case "length":
                return kinds.ExpectColumnValueLengthsToEqual(**common, value=check["min"])
            case "satisfies":
                column, bound = check["expr"].split(" < ")
                key, value = check["where"].split(" = ")
                return kinds.ExpectColumnValuesToBeBetween(
                    **common,
                    column=column,
                    max_value=float(bound),
                    strict_max=True,
                    row_condition=kinds.row_conditions.Column(key) == value.strip("'"),
                )
        function, column = _function_and_column(check)
        function = {"avg": "mean", "stddev": "stdev"}.get(function, function).title()
        return getattr(kinds, f"ExpectColumn{function}ToBeBetween")(
            **common, **bounds, column=column
        )

    def validate(self, data: pd.DataFrame, result_format: str = "BOOLEAN_ONLY") -> Any:
        expectations = [self._expectation(name, item.check) for name, item in self.items.items()]
        batch = self._batches.get_batch({"dataframe": data})
        return batch.validate(
            gx.ExpectationSuite("orders", expectations), result_format=result_format
        )

    def answers(self, data: pd.DataFrame) -> Answers:
        found = {
            r.expectation_config.meta["id"]: r.result for r in self.validate(data, "BASIC").results
        }
        return {
            name: found[name].get("unexpected_count", found[name].get("observed_value"))
            for name in self.items
        }


def beside_libraries(path: str, rounds: int) -> Iterator[Line]:
    report = parshall.check(path, suite_of(ORDERS.thirty))
    runs: dict[str, dict[str, Callable[[], object]]] = {
        "Parquet": {"Parshall": partial(with_parshall, path, ORDERS.thirty)},
        "memory": {"Parshall": partial(with_parshall, pq.read_table(path), ORDERS.thirty)},
    }
    print()
    for kind in (Pandera, Cuallee, CualleeOnDuckDB, GreatExpectations):
        library, name = kind(report), f"{kind.package} on {kind.engine}"
        data = library.read(path)
        library.require_agreement(data)
        print(f"{name}: version {version(kind.package)}, without {', '.join(kind.left_out)}")
        runs["Parquet"][name] = partial(library.validate_file, path)
        runs["memory"][name] = partial(library.validate, data)
    for place, of_place in runs.items():
        work = f"30 checks of orders, from {place}, beside libraries"
        times = take_turns(work, of_place, rounds, patience=6)
        yield faster(work, times.pop("Parshall"), times, 3)
