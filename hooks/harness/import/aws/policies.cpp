#include "hooks/harness/import/aws/policies.h"

#include <algorithm>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/join.hpp>
#include <cctype>
#include <cmath>
#include <nlohmann/json.hpp>
#include <stdexcept>

namespace runorder::harness::aws_import {
namespace {

using Json = nlohmann::ordered_json;

constexpr int deepest_nesting = 100;
constexpr int most_members = 2000;  // of one object, which is searched from end to end
constexpr std::size_t most_shares = 500;
constexpr std::size_t longest_identifier = 255;

void check_limits(const std::string& text) {
  std::vector<int> members(deepest_nesting + 2);
  const auto count = [&](int depth, Json::parse_event_t event, const Json& /*parsed*/) {
    if (depth > deepest_nesting) {
      throw std::runtime_error("nested more than " + std::to_string(deepest_nesting) + " deep");
    }
    const auto level = static_cast<std::size_t>(depth);
    if (event == Json::parse_event_t::object_start) {
      members[level + 1] = 0;
    } else if (event == Json::parse_event_t::key && ++members[level] > most_members) {
      throw std::runtime_error("an object has more than " + std::to_string(most_members) +
                               " members");
    }
    return false;  // keep nothing
  };
  [[maybe_unused]] const Json nothing = Json::parse(text, count);
}

Json parse(const std::string& text) {
  try {
    check_limits(text);
    return Json::parse(text);
  } catch (const Json::exception& error) {
    const std::string cause = error.what();
    throw std::runtime_error(cause.substr(cause.find(' ') + 1, 300) +
                             "; the file must be JSON (not YAML) in UTF-8");
  }
}

// A value and the way to it. CloudFormation differs from the API in that its names start with a
// capital, its numbers may be texts, and a value may refer to a parameter.
class Node {
 public:
  explicit Node(const Json& json) : json_(&json) {}

  // The same value, and all below it, read as part of that template.
  Node within_template(const Node& document) const {
    Node node = *this;
    node.template_ = document.json_;
    return node;
  }

  const Json& json() const { return *json_; }
  std::string about(const std::string& remark) const {
    return path_.empty() ? remark : path_ + ": " + remark;
  }
  [[noreturn]] void refuse(const std::string& cause) const {
    throw std::runtime_error(about(cause));
  }

  // `name` is spelled as in the API. A null is absent.
  std::optional<Node> find(const std::string& name) const {
    const auto member = object().find(spelling(name));
    if (member == json_->end() || member->is_null()) {
      return std::nullopt;
    }
    return child(*member, member.key());
  }

  std::vector<std::pair<std::string, Node>> members() const {
    std::vector<std::pair<std::string, Node>> all;
    for (const auto& member : object().items()) {
      all.emplace_back(member.key(), child(member.value(), member.key()));
    }
    return all;
  }

  void allow_only(std::vector<std::string> names) const {
    std::ranges::transform(names, names.begin(), [&](const auto& name) { return spelling(name); });
    for (const auto& [name, member] : members()) {
      if (std::ranges::find(names, name) == names.end()) {
        member.refuse("AWS has no such field here, only " + boost::join(names, ", "));
      }
    }
  }

  std::vector<Node> elements(std::size_t most) const {
    expect(json_->is_array(), "a list");
    if (json_->size() > most) {
      refuse("has " + std::to_string(json_->size()) + " entries; the limit is " +
             std::to_string(most));
    }
    std::vector<Node> all(json_->size(), *this);
    for (std::size_t index = 0; index < all.size(); ++index) {
      all[index].json_ = &(*json_)[index];
      all[index].path_ += '[' + std::to_string(index) + ']';
    }
    return all;
  }

  bool is_computed() const { return template_ != nullptr && json_->is_object(); }

  std::string text() const {
    if (template_ != nullptr && (json_->is_number() || json_->is_boolean())) {
      return json_->dump();
    }
    expect(json_->is_string(), "a text");
    return json_->get<std::string>();
  }

  double number() const {
    const bool is_quoted = template_ != nullptr && json_->is_string();
    const Json value = is_quoted ? Json::parse(text(), nullptr, false) : *json_;
    expect(value.is_number(), "a number");
    return value.get<double>();
  }

  std::int64_t integer() const {
    constexpr double beyond_any_limit = 1e15;
    const double value = number();
    expect(value == std::trunc(value), "a whole number");
    return static_cast<std::int64_t>(std::clamp(value, -beyond_any_limit, beyond_any_limit));
  }

 private:
  std::string spelling(std::string name) const {
    if (template_ != nullptr) {
      name.front() = static_cast<char>(std::toupper(name.front()));
    }
    return name;
  }

  Node child(const Json& value, const std::string& name) const {
    Node node = *this;
    node.json_ = &resolved(value);
    node.path_ += (path_.empty() ? "" : ".") + name;
    return node;
  }

  // {"Ref": "X"} stands for the default of the parameter X.
  const Json& resolved(const Json& value) const {
    if (template_ == nullptr || !value.contains("Ref") || !value["Ref"].is_string()) {
      return value;
    }
    const auto path =
        Json::json_pointer("/Parameters") / value["Ref"].get<std::string>() / "Default";
    return template_->contains(path) ? template_->at(path) : value;
  }

  const Json& object() const {
    expect(json_->is_object(), "an object");
    return *json_;
  }

  void expect(bool holds, const std::string& kind) const {
    if (holds) {
      return;
    }
    const std::string found = json_->dump(-1, ' ', true).substr(0, 80);
    refuse(is_computed() ? "only CloudFormation can work out " + found +
                               "; write the value, or import the output of `aws batch "
                               "describe-scheduling-policies`"
                         : "must be " + kind + ", not " + found);
  }

  const Json* json_;
  const Json* template_ = nullptr;
  std::string path_;
};

Share read_share(const Node& entry) {
  entry.allow_only({"shareIdentifier", "weightFactor"});
  const std::optional<Node> identifier = entry.find("shareIdentifier");
  if (!identifier) {
    entry.refuse("has no share identifier");
  }
  Share share{identifier->text()};
  const std::string stem = share.identifier.substr(
      0, share.identifier.size() - (share.identifier.ends_with('*') ? 1 : 0));
  if (share.identifier.empty() || stem.size() > longest_identifier ||
      !std::ranges::all_of(stem, boost::is_alnum() || boost::is_any_of("-_"))) {
    identifier->refuse("AWS refuses the identifier \"" + share.identifier.substr(0, 300) +
                       "\"; use 1 to 255 letters, digits, - and _, with a final * for a prefix");
  }
  if (const std::optional<Node> weight = entry.find("weightFactor")) {
    share.weight_factor = weight->number();
  }
  return share;
}

void read_fairshare(const Node& rules, Policy& policy) {
  rules.allow_only({"shareDecaySeconds", "computeReservation", "shareDistribution"});
  if (const std::optional<Node> decay = rules.find("shareDecaySeconds")) {
    policy.share_decay_seconds = decay->integer();
  }
  if (const std::optional<Node> reservation = rules.find("computeReservation")) {
    policy.compute_reservation = reservation->integer();
  }
  if (const std::optional<Node> shares = rules.find("shareDistribution")) {
    for (const Node& entry : shares->elements(most_shares)) {
      policy.shares.push_back(read_share(entry));
    }
  }
}

class PolicyFinder {
 public:
  explicit PolicyFinder(std::vector<std::string>& notes) : notes_(&notes) {}

  std::vector<Policy> find_in(const Node& document) && {
    if (const std::optional<Node> resources = document.find("Resources")) {
      add_resources(resources->within_template(document));
    } else if (const std::optional<Node> listed = document.find("schedulingPolicies")) {
      for (const Node& entry : listed->elements(most_members)) {
        add_unless_mere_reference(entry);
      }
    } else if (document.find("shareDistribution") || document.find("shareDecaySeconds") ||
               document.find("computeReservation")) {
      read_fairshare(document, policies_.emplace_back());
    } else if (document.find("name") || document.find("fairsharePolicy") ||
               document.find("quotaSharePolicy")) {
      add_unless_mere_reference(document);
    }
    return std::move(policies_);
  }

 private:
  void add_resources(const Node& resources) {
    for (const auto& [id, resource] : resources.members()) {
      const std::optional<Node> type =
          resource.json().is_object() ? resource.find("type") : std::nullopt;
      if (type && type->json() == "AWS::Batch::SchedulingPolicy") {
        const std::optional<Node> properties = resource.find("properties");
        add(properties.value_or(Node(no_properties_)), id);
      }
    }
  }

  // `list` prints only an ARN, and `create` a name and an ARN.
  void add_unless_mere_reference(const Node& entry) {
    if (entry.find("arn") && !entry.find("fairsharePolicy") && !entry.find("quotaSharePolicy")) {
      notes_->push_back(entry.about("left out: it names a policy, but does not hold it"));
    } else {
      add(entry, "");
    }
  }

  void add(const Node& entry, const std::string& logical_id) {
    entry.allow_only({"name", "arn", "fairsharePolicy", "quotaSharePolicy", "tags"});
    const std::optional<Node> fairshare = entry.find("fairsharePolicy");
    if (const std::optional<Node> quota = entry.find("quotaSharePolicy")) {
      if (fairshare) {
        quota->refuse("AWS refuses a policy that is both fair share and quota share; remove one");
      }
      notes_->push_back(quota->about("left out: quota share is not supported"));
      return;
    }
    Policy policy{.name = name_of(entry), .logical_id = logical_id};
    if (fairshare) {
      read_fairshare(*fairshare, policy);
    }
    read_tags(entry, policy);
    policies_.push_back(std::move(policy));
  }

  std::optional<std::string> name_of(const Node& entry) {
    if (const std::optional<Node> name = entry.find("name")) {
      if (!name->is_computed()) {
        return name->text();
      }
      notes_->push_back(name->about("only CloudFormation can work it out; named after the file"));
    } else if (const std::optional<Node> arn = entry.find("arn")) {
      const std::string text = arn->text();
      return text.substr(text.rfind('/') + 1);
    }
    return std::nullopt;
  }

  void read_tags(const Node& entry, Policy& policy) {
    const std::optional<Node> tags = entry.find("tags");
    if (!tags) {
      return;
    }
    // Nobody may set such a tag, but a policy that CloudFormation made comes back with some.
    const bool is_from_aws = entry.find("arn").has_value();
    for (const auto& [key, value] : tags->members()) {
      if (value.is_computed()) {
        notes_->push_back(value.about("left out: only CloudFormation can work it out"));
      } else if (is_from_aws && key.starts_with("aws:")) {
        notes_->push_back(value.about("left out: the tag is AWS's own"));
      } else {
        policy.tags.emplace_back(key, value.text());
      }
    }
  }

  std::vector<std::string>* notes_;
  Json no_properties_ = Json::object();
  std::vector<Policy> policies_;
};

}  // namespace

std::vector<Policy> read_policies(const std::string& json, std::vector<std::string>& notes) {
  const Json document = parse(json);
  std::vector<Policy> policies = PolicyFinder(notes).find_in(Node(document));
  if (policies.empty()) {
    throw std::runtime_error("holds no fair-share policy" +
                             (notes.empty() ? "" : " (" + notes.front() + ")") +
                             "; give the input of `aws batch create-scheduling-policy`, the output "
                             "of `aws batch describe-scheduling-policies --arns ...`, or a "
                             "CloudFormation template");
  }
  return policies;
}

}  // namespace runorder::harness::aws_import
