#include <gtest/gtest.h>

#include <map>
#include <string>
#include <vector>

#include "hooks/common/instance.h"
#include "tests/import/matchers.h"
#include "tests/support/files.h"
#include "tests/support/library.h"

namespace runorder {
namespace {

using namespace test_support;

Finished import_aws(const std::string& json, const std::string& file = "policy.json") {
  const TempFolder folder;
  return run_runorder({"import", "aws", folder.write(file, json)});
}

std::string with_shares(const std::string& shares) {
  return R"({"shareDistribution": [)" + shares + "]}";
}

std::string resource(const std::string& id, const std::string& properties) {
  return '"' + id + R"(": {"Type": "AWS::Batch::SchedulingPolicy", "Properties": )" + properties +
         "}";
}

// What the library makes of the output: "name decay reservation id=weight... key:value...".
std::vector<std::string> policies_of(const Finished& imported) {
  EXPECT_EQ(imported.status, 0) << imported;
  host::Instance instance(load_library(), {.config_text = imported.out});
  std::map<std::string, std::string> shares;
  instance.list_shares(0, [&](const runorder_share& share) {
    shares[share.policy] +=
        (testing::Message() << ' ' << share.name << '=' << testing::PrintToString(share.weight))
            .GetString();
  });
  std::vector<std::string> policies;
  instance.list_policies([&](const runorder_policy& policy) {
    EXPECT_STREQ(policy.share_by, "share");
    testing::Message text;
    text << policy.name << ' ' << policy.decay_seconds << ' ' << policy.compute_reservation
         << shares[policy.name];
    for (std::uint32_t tag = 0; tag < policy.tag_count; ++tag) {
      text << ' ' << policy.tags[tag].key << ':' << policy.tags[tag].value;
    }
    policies.push_back(text.GetString());
  });
  return policies;
}

using Policies = std::vector<std::string>;

TEST(ImportAws, CreateInputCarriesOverWhole) {
  const Finished imported = import_aws(R"({"name": "site", "tags": {"team": "hpc"},
    "fairsharePolicy": {"shareDecaySeconds": 3600, "computeReservation": 25, "shareDistribution":
      [{"shareIdentifier": "a*", "weightFactor": 0.125}, {"shareIdentifier": "b"}]}})");
  EXPECT_EQ(policies_of(imported), Policies{"site 3600 25 a*=0.125 b=1 team:hpc"});
  EXPECT_TRUE(holds(imported.out, {R"(fair_share = "site";)"}));
  EXPECT_EQ(imported.err, "");
}

TEST(ImportAws, OnlyTheNameIsRequired) {
  EXPECT_EQ(policies_of(import_aws(R"({"name": "bare", "tags": null})")), Policies{"bare 600 0"});
}

TEST(ImportAws, ANamelessPolicyIsNamedAfterItsFile) {
  const std::string json = R"({"computeReservation": 5})";
  EXPECT_EQ(policies_of(import_aws(json, "our policy.v2.json")), Policies{"our_policy_v2 600 5"});
  EXPECT_EQ(policies_of(run_runorder({"import", "aws", "-"}, {.input = json})),
            Policies{"stdin 600 5"});
  EXPECT_EQ(policies_of(import_aws(json, std::string(200, 'n'))),
            Policies{std::string(128, 'n') + " 600 5"});
}

TEST(ImportAws, UpdateInputIsNamedByItsArn) {
  EXPECT_EQ(policies_of(import_aws(R"({"arn": "arn:aws:batch:r:1:scheduling-policy/lab",
                                      "fairsharePolicy": {"shareDecaySeconds": 700}})")),
            Policies{"lab 700 0"});
}

TEST(ImportAws, DescribeOutputGivesEveryFairSharePolicyAndTurnsOnTheFirst) {
  const Finished imported = import_aws(R"({"schedulingPolicies": [
    {"name": "quota", "arn": "x/quota", "quotaSharePolicy": {}},
    {"name": "z", "arn": "x/z", "fairsharePolicy": {}, "tags": {"aws:cloudformation:id": "1"}},
    {"name": "a", "arn": "x/a", "fairsharePolicy": {"shareDistribution":
      [{"shareIdentifier": "s", "weightFactor": 1.0E-4}]}}]})");
  EXPECT_EQ(policies_of(imported), (Policies{"z 600 0", "a 600 0 s=0.0001"}));
  EXPECT_TRUE(holds(imported.out, {R"(fair_share = "z";)"}));
  EXPECT_TRUE(holds(imported.err, {"schedulingPolicies[0]", "quota share", "aws:cloudformation"}));
}

TEST(ImportAws, ATemplateMayQuoteNumbersAndReferToParameters) {
  const Finished imported = import_aws(
      R"({"Parameters": {"Decay": {"Default": "7200"}}, "Resources": {"Other": {"Type": "X"},)" +
      resource("Z", R"({"Name": {"Fn::Sub": "${AWS::StackName}"}, "FairsharePolicy":
                 {"ShareDecaySeconds": {"Ref": "Decay"}, "ComputeReservation": "10"}})") +
      "," + resource("A", "{}") + "}}");
  EXPECT_EQ(policies_of(imported), (Policies{"policy-Z 7200 10", "policy-A 600 0"}));
  EXPECT_TRUE(holds(imported.err, {"Resources.Z.Properties.Name"}));
}

TEST(ImportAws, AValueThatOnlyCloudFormationKnowsIsRefused) {
  const std::string policy = R"({"FairsharePolicy": {"ComputeReservation": {"Ref": "Unset"}}})";
  EXPECT_TRUE(is_refused(import_aws(R"({"Resources": {)" + resource("P", policy) + "}}"),
                         {"ComputeReservation", "Unset", "describe-scheduling-policies"}));
}

TEST(ImportAws, AShortDecayIsKeptWithANote) {
  const Finished imported = import_aws(R"({"shareDecaySeconds": 0})");
  EXPECT_EQ(policies_of(imported), Policies{"policy 0 0"});
  EXPECT_TRUE(holds(imported.err, {"AWS today treats it as 600"}));
  EXPECT_EQ(import_aws(R"({"shareDecaySeconds": 600})").err, "");
}

TEST(ImportAws, WeightsThatLookLikePercentagesGetANote) {
  EXPECT_TRUE(holds(import_aws(with_shares(R"({"shareIdentifier": "a", "weightFactor": 70},
                                              {"shareIdentifier": "b", "weightFactor": 30})"))
                        .err,
                    {"a lower weight gets more"}));
}

TEST(ImportAws, TagsStayText) {
  const Finished imported =
      import_aws(R"({"name": "p", "tags": {"a\"; /* é": "*/ \\\"; }\n@include \"x\"\r#\u001b"}})");
  EXPECT_EQ(policies_of(imported), Policies{"p 600 0 a\"; /* é:*/ \\\"; }\n@include \"x\"\r#\x1b"});
}

TEST(ImportAws, AByteOrderMarkAndWindowsLineEndsDoNoHarm) {
  EXPECT_EQ(policies_of(import_aws("\xEF\xBB\xBF{\r\n\t\"name\": \"p\"\r\n}\r\n")),
            Policies{"p 600 0"});
}

TEST(ImportAws, WhatAwsRefusesIsRefusedWithTheCause) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {R"({"name": "my policy"})", "name"},
      {R"({"name": ""})", "name"},
      {R"({"name": 5})", "must be a text"},
      {R"({"name": "p", "fairSharePolicy": {}})", "fairSharePolicy: AWS has no such field"},
      {R"({"name": "p", "fairsharePolicy": {}, "quotaSharePolicy": {}})", "both"},
      {R"({"name": "p", "tags": {"aws:x": ""}})", "aws:"},
      {R"({"name": "p", "tags": {"k": "a\u0000b"}})", "x00"},
      {R"({"shareDecaySeconds": 604801})", "604800"},
      {R"({"shareDecaySeconds": 4294967896})", "604800"},
      {R"({"shareDecaySeconds": 1.5})", "whole number"},
      {R"({"shareDecaySeconds": "600"})", "must be a number"},
      {R"({"computeReservation": 100})", "99"},
      {R"({"computeReservation": -1e300})", "99"},
      {R"({"shareDistribution": {}})", "must be a list"},
      {with_shares(R"({"weightFactor": 1})"), "shareDistribution[0]: has no share identifier"},
      {with_shares(R"({"shareIdentifier": "a.b"})"), "a.b"},
      {with_shares(R"({"shareIdentifier": "a*b"})"), "a*b"},
      {with_shares(R"({"shareIdentifier": "a", "weightFactor": 1000})"), "999.9999"},
      {with_shares(R"({"shareIdentifier": "a", "weightFactor": 0})"), R"(id = "a")"},
      {with_shares(R"({"shareIdentifier": "ab"}, {"shareIdentifier": "a*"})"), "\"; an ident"},
  };
  for (const auto& [json, cause] : cases) {
    EXPECT_TRUE(is_refused(import_aws(json), {"policy.json: ", cause})) << json;
  }
}

TEST(ImportAws, FiveHundredSharesAreTheLimit) {
  std::string shares = R"({"shareIdentifier": "s"})";
  for (int share = 1; share < 500; ++share) {
    shares += R"(, {"shareIdentifier": "s)" + std::to_string(share) + R"("})";
  }
  EXPECT_EQ(import_aws(with_shares(shares)).status, 0);
  EXPECT_TRUE(
      is_refused(import_aws(with_shares(shares + R"(, {"shareIdentifier": "t"})")), {"500"}));
}

TEST(ImportAws, AFileWithNoPolicyIsRefused) {
  for (const char* json : {"{}", R"({"jobQueues": []})", R"({"name": "p", "arn": "x/p"})",
                           R"({"Resources": {}})", R"({"schedulingPolicies": [{"arn": "x/p"}]})",
                           R"({"name": "p", "quotaSharePolicy": {}})"}) {
    EXPECT_TRUE(is_refused(import_aws(json), {"no fair-share policy"})) << json;
  }
}

TEST(ImportAws, WhatIsNotJsonIsRefusedWithItsLine) {
  EXPECT_TRUE(is_refused(import_aws("{\n\"name\": \"p\",\n}"), {"policy.json", "line 3"}));
  EXPECT_TRUE(is_refused(import_aws("Resources:\n  P: {}\n"), {"YAML"}));
  EXPECT_TRUE(is_refused(import_aws(""), {"JSON"}));
  EXPECT_TRUE(is_refused(import_aws(std::string(100'000, '[')), {"nested more than 100"}));
}

TEST(ImportAws, AnObjectOfEndlessMembersIsRefused) {
  std::string json = R"({"name": "p")";
  for (int member = 0; member < 2000; ++member) {
    json += ",\"" + std::to_string(member) + "\": {}";
  }
  EXPECT_TRUE(is_refused(import_aws(json + "}"), {"more than 2000 members"}));
}

Finished import_shared(const std::string& name) {
  return run_runorder({"import", "aws", shared_path("files/aws/" + name + ".json")});
}

TEST(ImportAws, PublishedPoliciesImport) {
  SKIP_WITHOUT_SHARED("files/aws");
  const std::map<std::string, std::string> first_policies{
      {"cfn-cdk-job-queue", "joBBQFairsharePolicy 3600 75 shareA=0.5 shareB=7"},
      {"cli-input-api-example", "ExampleFairSharePolicy 3600 1 A1*=0.1 A2=0.2"},
      {"cli-input-enterprise", "enterprise-fair-share 3600 5 "},
      {"describe-two-policies", "ExampleFairSharePolicy2 3600 1 "},
      {"inner-hyphenated-teams", "inner-hyphenated-teams 3600 10 "},
      {"inner-ml-platform", "inner-ml-platform 7200 15 "},
      {"inner-one-line-ten-shares", "inner-one-line-ten-shares 3600 10 Priority1=1 "},
  };
  for (const auto& [file, policy] : first_policies) {
    EXPECT_TRUE(holds(policies_of(import_shared(file)).at(0), {policy}));
  }
}

TEST(ImportAws, PublishedRefusalsAreRefused) {
  SKIP_WITHOUT_SHARED("files/aws");
  const std::map<std::string, std::string> causes{
      {"cfn-refused-bad-identifier", "identifier"},
      {"cfn-refused-both-policy-kinds", "quota share"},
      {"cfn-refused-overlap", "overlap"},
      {"cfn-refused-weight-zero", "0.0001"},
      {"cli-skeleton", "identifier"},
      {"list-arns-only", "no fair-share policy"},
  };
  for (const auto& [file, cause] : causes) {
    const Finished refused = import_shared(file);
    EXPECT_TRUE(is_refused(refused, {file}));
    EXPECT_TRUE(holds(refused.err.substr(refused.err.find(".json")), {cause}));
  }
}

}  // namespace
}  // namespace runorder
