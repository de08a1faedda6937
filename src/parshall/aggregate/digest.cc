#include "parshall/aggregate/digest.h"

#include "parshall/aggregate/hash.h"

namespace parshall {

std::string Digest(std::string_view text) {
  XXH128_canonical_t hash;
  XXH128_canonicalFromHash(&hash, XXH3_128bits(text.data(), text.size()));
  std::string digits;
  for (const unsigned char byte : hash.digest) {
    for (const int half : {byte >> 4, byte & 15}) digits += "0123456789abcdef"[half];
  }
  return digits;
}

}  // namespace parshall
