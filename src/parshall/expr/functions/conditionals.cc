// Logic, null tests, and the functions that choose between their arguments.

#include <algorithm>
#include <cmath>

#include "parshall/expr/cast.h"
#include "parshall/expr/cells/cells.h"
#include "parshall/expr/kernel.h"
#include "parshall/expr/registry.h"

namespace parshall {
namespace {

Vector ConnectWithoutFaults(const Inputs& in, bool decisive) {
  const uint64_t flip = decisive ? 0 : ~uint64_t{0};
  Bits known = AllValid(in);
  Bits decided = Bits::FromWords(known.size(), [&](uint64_t* __restrict words) {
    for (const Vector* arg : in) {
      const uint64_t* valid = arg->valid.words().data();
      const uint64_t* truth = arg->truth.words().data();
      for (size_t w = 0, count = known.words().size(); w < count; ++w) {
        words[w] |= valid[w] & (truth[w] ^ flip);
      }
    }
  });
  known |= decided;
  return Booleans(std::move(known), decisive ? std::move(decided) : ~decided);
}

/// AND is decided by the first false and OR by the first true. Later arguments are not reached.
const Expr* Connective(ExprPool& pool, Exprs args, bool decisive) {
  for (const Expr*& arg : args) arg = Coerce(pool, arg, Kind::kBoolean);
  const auto kernel = [decisive](const Inputs& in) {
    if (std::ranges::all_of(in, [](const Vector* arg) { return arg->faults.empty(); })) {
      return ConnectWithoutFaults(in, decisive);
    }
    Vector out(Bits(in[0]->size(), true));
    Bits open(out.size(), true);
    Bits known = open;
    Bits decided(out.size(), false);
    for (const Vector* arg : in) {
      out.Inherit(*arg, open);
      decided |= open & (decisive ? arg->True() : arg->False());
      open = (open - decided) & out.valid;
      known &= arg->valid;
    }
    out.valid &= decided | known;
    out.truth = decisive ? decided : ~decided;
    return out;
  };
  return pool.Call(decisive ? Op::kOr : Op::kAnd, Kind::kBoolean, args, kernel, Calling::kLazy);
}

/// Builds a result from the rows that each of several vectors supplies.
class Choice {
 public:
  Choice(const Type& type, int64_t size)
      : layout_(type.layout()), out_(Repeat({}, type, size)), open_(size, true) {}

  /// The rows that no vector has supplied yet.
  const Bits& open() const { return open_; }

  /// Gives the open rows in which `condition` faulted that fault.
  void Test(const Vector& condition) {
    out_.Inherit(condition, open_);
    open_ -= condition.Faulted();
  }

  void Take(const Vector& source, const Bits& wanted) {
    const Bits rows = wanted & open_;
    WithLayout(layout_, [&]<class T>(T) {
      if constexpr (std::is_same_v<T, bool>) {
        out_.truth |= source.truth & rows;
      } else {
        // Repeat allocated these values, and nothing else refers to them.
        T* values = const_cast<T*>(out_.data<T>());
        rows.ForEach([&](int64_t row) { values[row] = source.at<T>(row); });
      }
    });
    out_.valid |= source.valid & rows;
    out_.Inherit(source, rows);
    open_ -= rows;
  }

  Vector Finish() { return std::move(out_); }

 private:
  Layout layout_;
  Vector out_;
  Bits open_;
};

/// The arguments are each condition and its result, then the ELSE.
const Expr* CaseWhen(ExprPool& pool, Exprs args) {
  const auto is_result = [&](size_t i) { return i % 2 == 1 || i + 1 == args.size(); };
  Exprs results;
  for (size_t i = 0; i < args.size(); ++i) {
    if (is_result(i)) results.push_back(args[i]);
  }
  results = CoerceAll(pool, PreferWritten(results));
  for (size_t i = 0; i < args.size(); ++i) {
    args[i] = is_result(i) ? results[i / 2] : Coerce(pool, args[i], Kind::kBoolean);
  }
  const auto kernel = [type = results[0]->type](const Inputs& in) {
    Choice choice(type, in[0]->size());
    for (size_t i = 0; i + 1 < in.size(); i += 2) {
      choice.Test(*in[i]);
      choice.Take(*in[i + 1], in[i]->True());
    }
    choice.Take(*in.back(), choice.open());
    return choice.Finish();
  };
  return pool.Call(Op::kCase, results[0]->type, args, kernel, Calling::kLazy);
}

const Expr* CaseOf(ExprPool& pool, const Exprs& given) {
  Exprs args(given.begin() + 1, given.end());
  for (size_t i = 0; i + 1 < args.size(); i += 2) args[i] = Apply(pool, "=", {given[0], args[i]});
  return CaseWhen(pool, args);
}

const Expr* Coalesce(ExprPool& pool, const Exprs& given) {
  const Exprs args = CoerceAll(pool, PreferWritten(given));
  const auto kernel = [type = args[0]->type](const Inputs& in) {
    Choice choice(type, in[0]->size());
    for (const Vector* arg : in) choice.Take(*arg, ~arg->Null());
    return choice.Finish();
  };
  return pool.Call(Op::kCoalesce, args[0]->type, args, kernel, Calling::kLazy);
}

const Expr* Extreme(ExprPool& pool, const Exprs& given, bool greatest) {
  Exprs args = CoerceAll(pool, given);
  for (const Expr*& arg : args) arg = Orderable(pool, arg);
  const auto kernel = [greatest, layout = args[0]->type.layout()](const Inputs& in) {
    return WithLayout(layout, [&]<class T>(T) {
      return Produce<T>(Bits(in[0]->size(), true), [&](int64_t row) {
        Outcome<T> best = std::nullopt;
        for (const Vector* arg : in) {
          if (!arg->valid[row]) continue;
          const T value = arg->at<T>(row);
          if (!best.value || (greatest ? Less(*best.value, value) : Less(value, *best.value))) {
            best = value;
          }
        }
        return best;
      });
    });
  };
  return pool.Call(greatest ? Op::kGreatest : Op::kLeast, args[0]->type, args, kernel,
                   Calling::kSeesNulls);
}

const Expr* IsNotNull(ExprPool& pool, const Exprs& args) {
  return pool.Call(
      Op::kIsNotNull, Kind::kBoolean, {Presence(pool, args[0])},
      [](const Inputs& in) { return Booleans(Bits(in[0]->size(), true), in[0]->valid); },
      Calling::kSeesNulls);
}

const Expr* IsNan(ExprPool& pool, const Exprs& args) {
  const Expr* test = CallWith(pool, "isnan", {Kind::kDouble}, Kind::kBoolean, args,
                              TotalKernel<bool, double>([](double v) { return std::isnan(v); }));
  return Coalesce(pool, {test, pool.Literal(false, Kind::kBoolean)});
}

}  // namespace

void AddConditionals(FunctionRegistry& registry) {
  for (const bool decisive : {false, true}) {
    registry.Add({decisive ? "or" : "and"}, 1, kAnyNumber, [=](ExprPool& pool, const Exprs& args) {
      return Connective(pool, args, decisive);
    });
    registry.Add({decisive ? "greatest" : "least"}, 2, kAnyNumber,
                 [=](ExprPool& pool, const Exprs& args) { return Extreme(pool, args, decisive); });
  }
  registry.Add({"not"}, {Kind::kBoolean}, Kind::kBoolean,
               [](const Inputs& in) { return Booleans(in[0]->valid, ~in[0]->truth); });
  registry.Add({"isnotnull"}, 1, 1, IsNotNull);
  registry.Add({"isnull"}, 1, 1, [](ExprPool& pool, const Exprs& args) {
    return Apply(pool, "not", {IsNotNull(pool, args)});
  });
  registry.Add({"isnan"}, 1, 1, IsNan);
  registry.Add({"case when"}, 3, kAnyNumber, CaseWhen);
  registry.Add({"case of"}, 4, kAnyNumber, CaseOf);
  registry.Add({"if"}, 3, 3, CaseWhen);
  registry.Add({"coalesce"}, 1, kAnyNumber, Coalesce);
  registry.Add({"nvl", "ifnull"}, 2, 2, Coalesce);
  registry.Add({"nvl2"}, 3, 3, [](ExprPool& pool, const Exprs& args) {
    return CaseWhen(pool, {IsNotNull(pool, args), args[1], args[2]});
  });
  registry.Add({"nullif"}, 2, 2, [](ExprPool& pool, const Exprs& args) {
    return CaseWhen(
        pool, {Apply(pool, "=", args), pool.Literal({}, Kind::kNull), PreferWritten(args)[0]});
  });
  registry.Add({"nanvl"}, 2, 2, [](ExprPool& pool, const Exprs& args) {
    const Expr* value =
        args[0]->type.is_floating() ? args[0] : Coerce(pool, args[0], Kind::kDouble);
    return CaseWhen(pool, {IsNan(pool, {value}), CoerceToNumber(pool, args[1]), value});
  });
}

}  // namespace parshall
