#include "hooks/harness/import/config_writer.h"

#include <gtest/gtest.h>

namespace runorder::harness {
namespace {

using Value = ConfigValue;

TEST(ConfigWriter, NumbersKeepTheirTypeAndValue) {
  EXPECT_EQ(Value::integer(2147483647).syntax(), "2147483647");
  EXPECT_EQ(Value::integer(2147483648).syntax(), "2147483648L");
  EXPECT_EQ(Value::number(4294967297).syntax(), "4294967297.0");
  EXPECT_EQ(Value::number(0.7F).syntax(), "0.699999988079071");
}

TEST(ConfigWriter, ACommentStaysOnItsLine) {
  ConfigWriter out;
  out.comment("a\nby_queue = true;\r");
  EXPECT_EQ(out.text(), "# a\\x0aby_queue = true;\\x0d\n");
}

TEST(ConfigWriter, APairIsWrittenOnlyIfThePeriodsDiffer) {
  EXPECT_EQ(Value::per_period(Value::boolean(true), Value::boolean(true)).syntax(), "true");
  EXPECT_EQ(Value::per_period(Value::texts({}), Value::texts({"a", "b"})).syntax(),
            R"({ prime = []; non_prime = ["a", "b"]; })");
}

TEST(ConfigWriter, LongValuesAreBrokenAndIndented) {
  const std::string name(80, 'n');
  EXPECT_EQ(Value::list({Value::group({{"name", Value::text(name)}}), Value::group({})}).syntax(),
            "(\n  {\n    name = \"" + name + "\";\n  },\n  {}\n)");
}

}  // namespace
}  // namespace runorder::harness
