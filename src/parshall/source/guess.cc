#include "parshall/source/guess.h"

namespace parshall {

Guess& Guess::Member(std::string_view member_name) {
  const auto [position, added] = positions_.emplace(member_name, members.size());
  if (added) members.emplace_back().name = member_name;
  return members[position->second];
}

void Guess::Merge(const Guess& other) {
  cells += other.cells;
  objects += other.objects;
  arrays += other.arrays;
  for (const Guess& member : other.members) Member(member.name).Merge(member);
}

Type Guess::ToType() const {
  Type type = cells.Likeliest();
  if (objects > 0 && objects >= arrays && objects >= cells.total()) {
    Schema fields;
    for (const Guess& member : members) fields.push_back({member.name, member.ToType()});
    type = Type::Struct(std::move(fields));
  } else if (arrays > 0 && arrays >= cells.total()) {
    type = Kind::kArray;
  }
  type.guessed = true;
  return type;
}

}  // namespace parshall
