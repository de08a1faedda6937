#include "parshall/check/keys/findings.h"

#include <algorithm>
#include <tuple>

#include "parshall/types/to_arrow.h"

namespace parshall {

bool KeySamples::Admits(int64_t way, int64_t rows, std::string_view key) const {
  const auto same = std::ranges::equal_range(kept_, way, {}, &FailingKey::way);
  if (std::ssize(same) < most_) return true;
  return !same.empty() &&
         std::tuple(-rows, key) <= std::tuple(-same.back().rows, std::string_view(same.back().key));
}

void KeySamples::Offer(FailingKey sample) {
  const auto rank = [](const FailingKey& of) {
    return std::tuple_cat(std::tuple(of.way, -of.rows), std::tie(of.key, of.group, of.details));
  };
  const int64_t way = sample.way;
  const auto at = std::ranges::lower_bound(kept_, rank(sample), {}, rank);
  if (at != kept_.end() && rank(*at) == rank(sample)) return;
  kept_.insert(at, std::move(sample));
  const auto same = std::ranges::equal_range(kept_, way, {}, &FailingKey::way);
  if (std::ssize(same) > most_) kept_.erase(same.end() - 1);
}

GroupsOfKeys::GroupsOfKeys(const KeySpec& spec, const Vector& keys) {
  if (spec.by.empty()) return;
  index_ = KeyIndex::For(spec.by.packed_type());
  index_->Assign(*spec.by.PackArrays(spec.key.Unpack(keys)), &groups_);
}

KeyStores::KeyStores(KeySpec of, Measure totals, const std::shared_ptr<KeyMemory>& memory)
    : spec(std::move(of)),
      keys(std::make_shared<KeyStore>(spec.key.packed_type(), memory)),
      failing(std::make_shared<KeyStore>(Kind::kBinary, memory)) {
  if (spec.by.empty()) return;
  const Type& type = spec.by.packed_type();
  groups = std::make_shared<const GroupLayout>(
      GroupLayout{type, {std::move(totals)}, std::make_shared<KeyStore>(type, memory)});
}

KeyFindings::KeyFindings(const KeyStores& stores)
    : samples(stores.spec.samples),
      failing(stores.failing),
      group_type_(stores.spec.by.packed_type()) {
  if (stores.groups) groups.emplace(stores.groups);
}

void KeyFindings::MergeKeys(const KeyFindings& other) {
  if (groups) groups->Merge(*other.groups);
  for (const FailingKey& sample : other.samples.kept()) samples.Offer(sample);
  failing.Merge(other.failing);
}

KeyFindings::SavedKeys KeyFindings::SaveKeys() const {
  return {groups ? groups->Save() : std::vector<std::string>(), samples.kept(), failing.ToBytes()};
}

void KeyFindings::LoadKeys(SavedKeys saved) {
  if (groups) groups->Load(std::move(saved.groups));
  for (FailingKey& sample : saved.samples) samples.Offer(std::move(sample));
  FailingKeys::ForEachIn(saved.failing, [&](std::string_view identity) { failing.Add(identity); });
}

void KeyFindings::AddToGroups(const Vector& keys, const ArrayPtr& totals) {
  groups->Add(ToArrow(keys, group_type_), {totals});
}

void KeyFindings::VisitGroups(
    const std::function<void(const std::string&, const Buffers&, int64_t)>& visit) {
  groups->Visit([&](GroupTable& table) {
    const Vector keys = table.Keys(0, table.groups());
    for (int64_t group = 0; group < keys.size(); ++group)
      visit(KeyBytes(keys, group_type_, group), table.buffers(0), group);
  });
}

}  // namespace parshall
