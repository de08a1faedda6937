#include "parshall/frame/combiner.h"

#include <arrow/array/data.h>
#include <arrow/buffer.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>

#include <algorithm>

#include "parshall/aggregate/group/key_codec.h"
#include "parshall/aggregate/group/key_index.h"
#include "parshall/aggregate/user/user_aggregate.h"
#include "parshall/base/user_code.h"
#include "parshall/frame/frame_rows.h"
#include "parshall/types/arrow_vector.h"

namespace parshall::internal {

struct Combiner::State {
  void Assign(const Vector& packed) {
    index->Assign(packed, &groups);
    for (size_t row = 0; std::ssize(first_rows) < index->size(); ++row) {
      if (groups[row] == first_rows.size()) first_rows.push_back(rows + static_cast<int64_t>(row));
    }
    rows += std::ssize(groups);
  }

  ExprPool pool;
  Exprs keys;
  std::vector<Measure> measures;
  std::optional<KeyCodec> codec;
  std::unique_ptr<KeyIndex> index;
  std::vector<std::unique_ptr<Buffers>> buffers;
  std::vector<uint32_t> groups;
  std::vector<int64_t> first_rows;
  int64_t rows = 0;
};

Combiner::Combiner(const arrow::Schema& schema, int keys, const std::vector<Call>& calls)
    : state_(std::make_unique<State>()) {
  State& state = *state_;
  const Schema columns = SchemaFromArrow(schema.fields());
  Binder binder(state.pool, columns);
  int next = 0;
  const auto take = [&](size_t count) {
    Exprs exprs;
    while (exprs.size() < count) {
      if (next == schema.num_fields()) throw Error(ErrorKind::kInternal, "a column is missing");
      exprs.push_back(binder.BindColumn(next++));
    }
    return exprs;
  };
  state.keys = take(keys);
  state.index = KeyIndex::For(state.codec.emplace(TypesOf(state.keys)).packed_type());
  for (const Call& call : calls) {
    const AggregateUse use{.name = call.name,
                           .written = call.name,
                           .args = take(call.labels.size()),
                           .labels = call.labels,
                           .filter = call.has_filter ? take(1)[0] : nullptr};
    const Udafs udafs = {{call.name, call.udaf}};
    state.measures.push_back(BindAggregate(state.pool, use, udafs, /*grouped=*/true).measure);
    state.buffers.push_back(state.measures.back().aggregator());
  }
}

Combiner::~Combiner() = default;

void Combiner::Reduce(const arrow::RecordBatch& given) {
  if (given.num_rows() == 0) return;
  State& state = *state_;
  Evaluator evaluator(state.pool);
  const FrameBatch batch{.rows = given.num_rows(), .columns = given.column_data()};
  const FrameRows origin(evaluator, batch);
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): the constructor sets it.
  state.Assign(*state.codec->Pack(origin.Values(state.keys), batch.rows));
  for (size_t i = 0; i < state.measures.size(); ++i) {
    Rows rows(evaluator, origin, state.measures[i].args, state.measures[i].filter);
    state.buffers[i]->Resize(state.index->size());
    state.buffers[i]->Reduce(rows, state.groups);
  }
}

ArrayPtr Combiner::FirstRows() const {
  return arrow::ArrayData::Make(arrow::int64(), std::ssize(state_->first_rows),
                                {nullptr, arrow::Buffer::FromVector(state_->first_rows)});
}

Arrays Combiner::Save(int64_t first, int64_t count) {
  if (first < 0 || count < 0 || first + count > state_->index->size()) {
    throw Error(ErrorKind::kInternal, "there are no such groups");
  }
  Arrays saved;
  for (const auto& buffers : state_->buffers) saved.push_back(buffers->Save(first, count));
  return saved;
}

int64_t Combiner::Bytes() {
  int64_t bytes = state_->index->Bytes() + state_->index->size() * int64_t{sizeof(int64_t)};
  for (const auto& buffers : state_->buffers) bytes += buffers->Bytes();
  return bytes;
}

ArrayPtr NoBuffers(const Udaf& udaf) { return udaf.parts()->make({})->Save(0, 0); }

ArrayPtr FinishBuffers(const Udaf& udaf, const std::string& name, const ArrayPtr& saved,
                       const ArrayPtr& groups, int64_t count) {
  if (groups->type->id() != arrow::Type::UINT32 || groups->length != saved->length) {
    throw Error(ErrorKind::kInternal, "each buffer needs a group");
  }
  const GroupIds ids(groups->GetValues<uint32_t>(1), groups->length);
  if (std::ranges::any_of(ids, [&](uint32_t id) { return id >= count; })) {
    throw Error(ErrorKind::kInternal, "there is no such group");
  }
  return InUserCode("in the FINAL stage of the aggregator " + name, [&] {
    const std::unique_ptr<UserBuffers> buffers = udaf.parts()->make({});
    buffers->Resize(count);
    if (!ids.empty()) buffers->Merge(saved, ids);
    return buffers->Finish(0, count);
  });
}

}  // namespace parshall::internal
