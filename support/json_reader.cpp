#include "support/json_reader.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "support/error.h"
#include "support/text.h"
#include "support/text_file.h"

namespace gb10 {
namespace {

using Json = nlohmann::json;

/// A value of three bytes, such as {}, takes about a hundred in memory.
constexpr size_t kMostValues = 16'000'000;

/// Builds the document as the library does, but stops at a repeated key or too deep a nesting.
/// The library's own parse callback would do, but it takes quadratic time on a long array.
class StrictBuilder {
 public:
  StrictBuilder(Json& root, const std::string& origin, size_t textBytes)
      : root_(root), origin_(origin), textBytes_(textBytes) {}

  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(int64_t value) { return add(value); }
  bool number_unsigned(uint64_t value) { return add(value); }
  bool number_float(double value, const std::string& /*text*/) { return add(value); }
  bool string(std::string& value) { return add(value); }
  static bool binary(Json::binary_t& /*value*/) { return false; }
  bool start_object(size_t /*count*/) { return enter(Json::object()); }
  bool start_array(size_t /*count*/) { return enter(Json::array()); }
  bool end_object() { return leave(); }
  bool end_array() { return leave(); }

  bool key(std::string& name) {
    const auto [member, isNew] = open_.back()->emplace(name, nullptr);
    if (!isNew) fail(fmt::format("the key \"{}\" stands twice in one object", shortened(name, 80)));
    member_ = &*member;
    return true;
  }

  bool parse_error(size_t bytesRead, const std::string& /*token*/, const Json::exception& error) {
    const std::string_view message = error.what();
    fail(fmt::format("not valid JSON{}: {}", bytesRead > textBytes_ ? ", as it ends too soon" : "",
                     shortened(message.substr(message.find("] ") + 2), 300)));
  }

 private:
  Json& place(Json&& value) {
    if (++values_ > kMostValues)
      fail(fmt::format("it has more than the limit of {} values", kMostValues));
    if (open_.empty()) return root_ = std::move(value);
    if (open_.back()->is_array()) return open_.back()->emplace_back(std::move(value));
    return *member_ = std::move(value);
  }

  bool add(Json&& value) {
    place(std::move(value));
    return true;
  }

  bool enter(Json&& container) {
    if (open_.size() == JsonReader::kMaxDepth) {
      fail(fmt::format("it is nested deeper than the limit of {} levels", JsonReader::kMaxDepth));
    }
    open_.push_back(&place(std::move(container)));
    return true;
  }

  bool leave() {
    open_.pop_back();
    return true;
  }

  [[noreturn]] void fail(std::string_view cause) const {
    throw InputError(fmt::format("{}: {}", origin_, cause));
  }

  Json& root_;
  const std::string& origin_;
  size_t textBytes_;
  std::vector<Json*> open_;
  Json* member_ = nullptr;
  size_t values_ = 0;
};

/// Searching when a message needs the path keeps reading free of path bookkeeping.
std::optional<std::string> pathTo(const Json* wanted, const Json& from) {
  if (&from == wanted) return "";
  if (!from.is_structured()) return std::nullopt;
  for (const auto& child : from.items()) {
    if (const std::optional<std::string> rest = pathTo(wanted, child.value())) {
      return from.is_array() ? fmt::format("[{}]{}", child.key(), *rest)
                             : fmt::format(".{}{}", shortened(child.key(), 80), *rest);
    }
  }
  return std::nullopt;
}

}  // namespace

struct JsonReader::Document {
  std::string origin;
  Json root;
};

JsonReader JsonReader::open(const std::string& path, uint64_t maxBytes) {
  return parse(readTextFile(path, maxBytes), path);
}

JsonReader JsonReader::parse(std::string_view text, std::string origin) {
  if (trimmed(text).empty()) throw InputError(fmt::format("{}: it is empty", origin));
  // The parser would take it for the end of the text.
  if (const size_t zero = text.find('\0'); zero != text.npos) {
    throw InputError(
        fmt::format("{}: not valid JSON: there is a zero byte at offset {}", origin, zero));
  }
  auto document = std::make_shared<Document>();
  document->origin = std::move(origin);
  StrictBuilder builder(document->root, document->origin, text.size());
  Json::sax_parse(text, &builder, Json::input_format_t::json, /*strict=*/true,
                  /*ignore_comments=*/true);
  return {document, &document->root};
}

JsonReader JsonReader::at(std::string_view key) const {
  require(isObject(), "an object");
  const auto member = value_->find(key);
  if (member == value_->end()) fail(fmt::format("the key \"{}\" is missing", key));
  return {document_, &*member};
}

std::optional<JsonReader> JsonReader::find(std::string_view key) const {
  require(isObject(), "an object");
  const auto member = value_->find(key);
  if (member == value_->end() || member->is_null()) return std::nullopt;
  return JsonReader(document_, &*member);
}

std::vector<JsonReader> JsonReader::items() const {
  require(isArray(), "an array");
  std::vector<JsonReader> readers;
  readers.reserve(value_->size());
  for (const Json& item : *value_) readers.push_back({document_, &item});
  return readers;
}

std::vector<std::pair<std::string, JsonReader>> JsonReader::members() const {
  require(isObject(), "an object");
  std::vector<std::pair<std::string, JsonReader>> readers;
  for (const auto& [key, value] : value_->get_ref<const Json::object_t&>()) {
    readers.emplace_back(key, JsonReader(document_, &value));
  }
  return readers;
}

void JsonReader::allowOnly(std::initializer_list<std::string_view> keys) const {
  for (const auto& [key, member] : members()) {
    if (std::ranges::find(keys, key) == keys.end()) {
      member.fail(
          fmt::format("unknown key; the keys here are {}", join({keys.begin(), keys.end()}, ", ")));
    }
  }
}

bool JsonReader::isNull() const { return value_->is_null(); }
bool JsonReader::isBoolean() const { return value_->is_boolean(); }
bool JsonReader::isUnsigned() const { return value_->is_number_unsigned(); }
bool JsonReader::isNumber() const { return value_->is_number(); }
bool JsonReader::isText() const { return value_->is_string(); }
bool JsonReader::isArray() const { return value_->is_array(); }
bool JsonReader::isObject() const { return value_->is_object(); }

bool JsonReader::isInteger() const {
  return value_->is_number_unsigned() ? value_->get<uint64_t>() <= INT64_MAX
                                      : value_->is_number_integer();
}

bool JsonReader::boolean() const {
  require(isBoolean(), "true or false");
  return value_->get<bool>();
}

int64_t JsonReader::integer(int64_t min, int64_t max) const {
  // Some tools write every number with a point, and JSON Schema takes 1.0 for an integer.
  const double real = value_->is_number_float() ? value_->get<double>() : NAN;
  require(isInteger() || (real == std::trunc(real) && std::abs(real) < 0x1p53), "a whole number");
  const auto value = value_->get<int64_t>();
  if (value < min || value > max) fail(fmt::format("{} is not from {} to {}", value, min, max));
  return value;
}

uint64_t JsonReader::unsignedInteger() const {
  require(isUnsigned(), "a whole number that is not negative");
  return value_->get<uint64_t>();
}

double JsonReader::number() const {
  require(isNumber(), "a number");
  return value_->get<double>();
}

const std::string& JsonReader::text() const {
  require(isText(), "a string");
  return value_->get_ref<const std::string&>();
}

std::vector<std::string> JsonReader::texts() const {
  std::vector<std::string> values;
  for (const JsonReader& item : items()) values.push_back(item.text());
  return values;
}

std::string JsonReader::textOr(std::string_view key, std::string_view fallback) const {
  const std::optional<JsonReader> member = find(key);
  return member ? member->text() : std::string(fallback);
}

bool JsonReader::booleanOr(std::string_view key, bool fallback) const {
  const std::optional<JsonReader> member = find(key);
  return member ? member->boolean() : fallback;
}

std::string JsonReader::where() const {
  const std::string path = pathTo(value_, document_->root).value_or("");
  if (path.empty()) return document_->origin;
  return fmt::format("{}: {}", document_->origin, path.substr(path.front() == '.' ? 1 : 0));
}

void JsonReader::fail(std::string_view cause) const {
  throw InputError(fmt::format("{}: {}", where(), cause));
}

void JsonReader::require(bool isRightType, std::string_view expected) const {
  if (isRightType) return;
  fail(fmt::format("expected {}, found {}", expected,
                   value_->is_structured() ? fmt::format("an {}", value_->type_name())
                                           : shortened(value_->dump(), 40)));
}

}  // namespace gb10
