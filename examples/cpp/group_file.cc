// Groups birdstrikes.csv with an aggregator, a UDF and an accumulator of its own, without Python.

#include <arrow/table.h>
#include <parshall/parshall.h>

#include <iostream>

#include "mean.h"

int main(int argc, char** argv) {
  try {
    const parshall::Session session;
    const auto missing = session.Accumulator<int64_t>("missing speeds");
    session.Register("my_mean", Mean());
    session.Register("to_kmh", [missing](std::optional<double> knots) -> std::optional<double> {
      if (knots) return *knots * 1.852;
      missing.Add();
      return std::nullopt;
    });
    const parshall::Frame speeds =
        session.Read(parshall::Data::FromFiles({argv + 1, argv + argc}))
            .GroupBy({"`Time of day`"})
            .Agg({"my_mean(to_kmh(`Speed IAS in knots`)) AS kmh", "count(*) AS strikes"});
    std::cout << speeds.Explain() << speeds.ToTable()->ToString();
    std::cout << missing.value() << " rows have no speed\n";
  } catch (const std::exception& error) {
    std::cerr << error.what() << "\n";
    return 2;
  }
}
