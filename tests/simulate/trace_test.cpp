#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "hooks/harness/simulate/trace/line_reader.h"
#include "tests/simulate/fixture.h"
#include "tests/support/files.h"
#include "tests/support/process.h"

namespace runorder::harness::simulate {
namespace {

using Lines = std::vector<std::string>;

Lines jobs_of(const Trace& trace) {
  Lines lines;
  for (const TraceJob& job : trace.jobs) {
    lines.push_back(fmt::format("{} at {} runs {} of {} on {} as {}/{}/{} in {}", job.id,
                                job.submit, job.run, job.walltime, job.ncpus, trace.names[job.user],
                                trace.names[job.group], trace.names[job.account],
                                trace.queues[job.queue]));
  }
  return lines;
}

Lines skips_of(const Trace& trace) {
  Lines lines;
  for (std::size_t cause = 0; cause < skip_names.size(); ++cause) {
    const auto [count, line] = trace.skipped.at(cause);
    if (count > 0)
      lines.push_back(fmt::format("{} {} @{}", count, skip_names.at(cause).code, line));
  }
  return lines;
}

testing::AssertionResult refused(const std::function<void()>& read, std::string_view cause) {
  try {
    read();
  } catch (const std::runtime_error& error) {
    return testing::AssertionResult(std::string_view(error.what()).find(cause) != std::string::npos)
           << error.what();
  }
  return testing::AssertionFailure() << "it was read";
}

constexpr std::string_view swf = R"(; MaxNodes: 2
; MaxProcs: 8
; UnixStartTime: 843480031
; TimeZone: 3600
; TimeZoneString: America/Los_Angeles
1 50 0 100    4 -1 -1  2 300 1000 1 7 3 -1  2 -1 -1 -1
2 10 0 20.00  4 -1 -1 -1  -1   -1 1 8 3 -1 -1 -1 -1 -1
3 60 0 0      1 -1 -1  1  -1   -1 5 8 3 -1  2 -1 -1 -1
3 60 0 0      1 -1 -1  1  -1   -1 2 8 3 -1  2 -1 -1 -1
4 70 0 10    -1 -1 -1 -1  60   -1 5 8 3 -1  2 -1 -1 -1
5 70 0 -1     1 -1 -1  1  60   -1 5 8 3 -1  2 -1 -1 -1
6 70 0 10     9 -1 -1  9  60   -1 1 8 3 -1  2 -1 -1 -1
7 70 0 nan    1 -1 -1  1  60   -1 1 8 3 -1  2 -1 -1 -1
8 70 0 10
)";

TEST(Swf, TakesRequestsFirstAndCountsWhatItSkips) {
  const Trace trace = trace_of(swf);
  EXPECT_EQ(jobs_of(trace), (Lines{"2 at 10 runs 20 of 20 on 4 as 8/3/ in -1",
                                   "1 at 50 runs 100 of 300 on 2 as 7/3/ in 2",
                                   "3 at 60 runs 0 of 1 on 1 as 8/3/ in 2"}));
  EXPECT_EQ(trace.jobs[1].mem_kb, 2000);
  EXPECT_EQ(skips_of(trace), (Lines{"2 malformed @13", "1 part_of_a_job @9", "1 no_processors @10",
                                    "1 negative_run_time @11", "1 too_wide @12"}));
}

TEST(Swf, HeaderGivesCpusStartAndZoneUnlessTheUserDoes) {
  const Trace trace = trace_of(swf);
  EXPECT_EQ(trace.ncpus, 8);
  EXPECT_EQ(trace.origin, 843480031);
  EXPECT_EQ(trace.timezone, "America/Los_Angeles");

  const Trace told = trace_of(swf, {.ncpus = 9, .timezone = "Asia/Tokyo"});
  EXPECT_EQ(told.jobs.size(), 4);
  EXPECT_EQ(told.timezone, "Asia/Tokyo");
  EXPECT_TRUE(refused([] { trace_of(swf, {.timezone = "Mars/Olympus"}); }, "unknown time zone"));
}

TEST(Swf, AnOffsetStandsInForAnUnknownZone) {
  const Trace trace =
      trace_of("; TimeZoneString: Mars/Olympus\n; TimeZone: -18000\n" + swf_text(1, {{0, 1}}));
  EXPECT_EQ(trace.timezone, "Fixed/UTC-05:00:00");
  EXPECT_EQ(trace.notes.size(), 1);
}

TEST(Swf, WithNoHeaderTheCpusAreThePeakInUse) {
  const Trace trace = trace_of(
      "0 1000 0 50 4 1 1 4 60 2097152 1 62 1 1 -1 1 1 1 {1,1,1,1} q_2h 1:ppn=4\n"
      "1 1000 5 50 2 1 1 2 60 2097152 1 62 1 1 -1 1 1 1 {2,2} q_1d 1:ppn=2\n"
      "2 1000 50 5 3 1 1 3 60 2097152 1 62 1 1 -1 1 1 1 {1,1,1} q_1d 1:ppn=3\n");
  EXPECT_EQ(trace.ncpus, 6);
  EXPECT_EQ(trace.notes.size(), 1);
  EXPECT_EQ(trace.queues, (Lines{"q_2h", "q_1d"}));
  EXPECT_EQ(trace.jobs[0].mem_kb, 2048);
  EXPECT_TRUE(refused([] { trace_of(swf_text(-1, {{0, 1}})); }, "give --cpus"));
}

constexpr std::string_view pbs_log =
    "01/04/2027 16:16:04;Q;84.pbs;queue=workq\n"
    "01/04/2027 16:17:44;E;84.pbs;user=u1 group=g1 account=\"a b\" jobname=my job queue=workq "
    "qtime=1799059500 etime=1799059560 start=1799059564 Resource_List.ncpus=3 "
    "Resource_List.ngpus=1 Resource_List.mem=2gb Resource_List.walltime=100:00:00 end=1799059664\n"
    "01/04/2027 16:17:45;E;87[1].pbs;user=u2 group=g1 queue=short qtime=1799059400 etime=0 "
    "start=1799059600 Resource_List.nodes=2:ppn=4+big:ppn=2+1 end=1799059665\n"
    "01/04/2027 16:17:45;E;87[].pbs;user=u2 qtime=1799059400 start=1799059600 end=1799059665\n"
    "01/04/2027 16:17:46;E;88.pbs;user=u2 qtime=1799059400 start=0 end=1799059666\n"
    "01/04/2027 16:17:47;E;89.pbs;user=u2 qti\n";

TEST(PbsLog, ReplaysEndRecordsFromWhenTheyWereEligible) {
  const Trace trace = trace_of(pbs_log);
  EXPECT_EQ(jobs_of(trace),
            (Lines{"87[1].pbs at 1799059400 runs 65 of 65 on 11 as u2/g1/ in short",
                   "84.pbs at 1799059560 runs 100 of 360000 on 3 as u1/g1/a b in workq"}));
  EXPECT_EQ(trace.jobs[1].mem_kb, 2 << 20);
  EXPECT_EQ(trace.jobs[1].ngpus, 1);
  EXPECT_EQ(trace.ncpus, 14);
  EXPECT_EQ(skips_of(trace),
            (Lines{"1 malformed @6", "1 not_a_job_end @1", "1 array_parent @4", "1 never_ran @5"}));
}

TEST(PbsLog, StampsShowTheServersOffsetFromUtc) {
  std::string log(pbs_log);
  log.replace(log.find("16:17:44"), 5, "14:02");  // an offset that no machine's zone has
  EXPECT_EQ(trace_of(log).timezone, "Fixed/UTC+03:15:00");
}

constexpr std::string_view sacct =
    "JobID|JobName|User|Account|Partition|Submit|Start|End|Timelimit|NCPUS|AllocTRES\n"
    "7|a|b|u1|p1|gpu|2027-01-04T10:00:00|2027-01-04T10:01:00|2027-01-04T11:01:00|1-02:00:00|8|"
    "billing=8,cpu=8,gres/gpu=2,gres/gpumem=1G,mem=1.50G\n"
    "7.batch|batch||p1||2027-01-04T10:01:00|2027-01-04T10:01:00|2027-01-04T11:01:00||8|\n"
    "8_1|x|u2|p1|cpu|2027-01-04T10:00:05|2027-01-04T10:00:05|2027-01-04T10:00:35|UNLIMITED|1|\n"
    "JobID|JobName|User|Account|Partition|Submit|Start|End|Timelimit|NCPUS|AllocTRES\n"
    "9|x|u2|p1|cpu|2027-01-04T10:00:06|None|2027-01-04T10:00:09|10:00|0|\n"
    "10|x|u2|p1|cpu|2027-01-04T10:00:07|2027-01-04T10:00:07|Unknown|10:00|1|\n"
    "11|x|u2|p1|cpu|04/01/2027|2027-01-04T10:00:07|2027-01-04T10:00:09|10:00|1|\n";

TEST(Sacct, ReadsColumnsByNameAndTimesInTheZoneGiven) {
  const Trace trace = trace_of(sacct, {.timezone = "Europe/Berlin"});
  EXPECT_EQ(jobs_of(trace), (Lines{"7 at 1799053200 runs 3600 of 93600 on 8 as u1//p1 in gpu",
                                   "8_1 at 1799053205 runs 30 of 30 on 1 as u2//p1 in cpu"}));
  EXPECT_EQ(trace.jobs[0].mem_kb, 1536 * 1024);
  EXPECT_EQ(trace.jobs[0].ngpus, 2);
  EXPECT_EQ(skips_of(trace), (Lines{"1 malformed @8", "1 part_of_a_job @3", "1 never_ran @6",
                                    "1 still_running @7"}));
}

std::string capture(const std::string& name) {
  return test_support::read_file(test_support::source_path("tests/simulate/captures/" + name));
}

// From Slurm 22.05. Job 4 depended on 1, 3 was an array and 9 heterogeneous; 11 was requeued, 12
// suspended for 4 s, 13 cancelled while it ran, 14 while it waited; 15 still ran.
TEST(Sacct, ReadsWhatSlurmPrints) {
  const Trace trace = trace_of(capture("sacct-22.05-allocations.txt"), {.timezone = "UTC"});
  EXPECT_EQ(jobs_of(trace),
            (Lines{"1 at 1799075727 runs 5 of 5400 on 4 as root/root/a in short",
                   "2 at 1799075727 runs 2 of 216000 on 1 as root/root/b in long",
                   "3_1 at 1799075728 runs 2 of 31536000 on 1 as root/root/root in long",
                   "3_2 at 1799075728 runs 2 of 31536000 on 1 as root/root/root in long",
                   "4 at 1799075733 runs 3 of 300 on 2 as root/root/root in short",
                   "9+0 at 1799075737 runs 2 of 300 on 1 as root/root/root in short",
                   "9+1 at 1799075737 runs 2 of 300 on 2 as root/root/root in short",
                   "11 at 1799075745 runs 2 of 600 on 1 as root/root/root in short",
                   "12 at 1799075745 runs 4 of 600 on 1 as root/root/root in short",
                   "13 at 1799075745 runs 2 of 600 on 1 as root/root/root in short",
                   "11 at 1799075752 runs 6 of 600 on 1 as root/root/root in short"}));
  EXPECT_EQ(skips_of(trace), (Lines{"1 never_ran @13", "1 still_running @14"}));
  EXPECT_EQ(trace.ncpus, 7);
  EXPECT_EQ(trace.jobs[0].mem_kb, 300 * 1024);
}

TEST(Sacct, CountsARunOnceWhereExportsOverlap) {
  const std::string steps = capture("sacct-22.05-steps.txt");
  EXPECT_EQ(trace_of(steps).jobs.size(), 10);
  const Trace joined = trace_of(steps + steps);
  EXPECT_EQ(jobs_of(joined), jobs_of(trace_of(steps)));
  EXPECT_EQ(joined.skipped[std::size_t(Skip::repeated)].count, 11);  // one never ran
}

TEST(Sacct, WithoutAllocTresACancelledJobOfNoLengthNeverRan) {
  const Trace trace = trace_of(
      "JobID|Submit|Elapsed|NCPUS|State\n1|5|00:00:00|8|CANCELLED by 0\n2|5|00:00:00|1|FAILED\n",
      {.ncpus = 8});
  EXPECT_EQ(skips_of(trace), Lines{"1 never_ran @2"});
}

TEST(Sacct, TakesASpareBarOnlyIfOneColumnCanHoldIt) {
  const auto read = [](const std::string& first_column) {
    return trace_of(first_column + "|JobID|Submit|ElapsedRaw|NCPUS|Constraints\n" +
                        "x|1|5|9|2|\nx|2|5|9|2|4|8\n",
                    {.ncpus = 8});
  };
  EXPECT_EQ(jobs_of(read("QOS")).back(), "2 at 5 runs 9 of 9 on 2 as // in default");
  EXPECT_EQ(skips_of(read("JobName")), Lines{"1 malformed @3"});
}

TEST(Sacct, TakesRawColumnsInAnyLetterCase) {
  const Trace trace = trace_of(
      "ncpus|SUBMIT|eligible|ElapsedRaw|timelimitraw|jobidraw|\n4|100|150|30|2|5|\n", {.ncpus = 4});
  EXPECT_EQ(jobs_of(trace), Lines{"5 at 150 runs 30 of 120 on 4 as // in default"});
}

TEST(Sacct, NamesAMissingColumnAndHowToGetIt) {
  const auto read = [] { trace_of("JobID|JobName|Partition|Account|AllocCPUS|State|ExitCode\n"); };
  EXPECT_TRUE(refused(read, ":1: sacct's header line lacks Submit; export with `sacct"));
}

TEST(AnyTrace, ReadsTheSameAsWindowsSavesIt) {
  for (const std::string_view clean : {swf, pbs_log, sacct}) {
    std::string saved = "\xEF\xBB\xBF\r\n";
    for (const char c : clean) saved += c == '\n' ? "\r\n \r\n" : std::string(1, c);
    EXPECT_EQ(jobs_of(trace_of(saved)), jobs_of(trace_of(clean)));
  }
  const std::string one_job = swf_text(1, {{0, 1}});
  EXPECT_EQ(trace_of(one_job.substr(0, one_job.size() - 1)).jobs.size(), 1);
}

TEST(AnyTrace, ReadsGzipButRefusesOneCutShort) {
  const std::string text = swf_text(1, std::vector<SwfJob>(5000, {0, 1}));
  const std::string packed = test_support::run_program({"gzip"}, {.input = text}).out;
  EXPECT_EQ(trace_of(packed).jobs.size(), 5000);
  EXPECT_TRUE(refused([&] { trace_of(packed.substr(0, packed.size() / 2)); }, "cut short"));
}

TEST(AnyTrace, SaysWhyAFileIsOfNoUse) {
  using std::string_literals::operator""s;
  const std::vector<std::pair<std::string, std::string>> files{
      {"\n", "is empty"},
      {"{\"jobs\": []}", "not the start of an SWF trace"},
      {"\xFF\xFE;\0 \0M\0"s, "UTF-8"},
      {swf_text(4, {{0, 1, 5}}), "more CPUs than exist: 1, first on line 2"},
      {swf_text(4, {{-5, 1}, {0, std::int64_t{1} << 40}}), "malformed: 2"},
      {std::string(LineReader::longest_line_bytes + 2, '1'), "longer than 16 MiB"},
  };
  for (const auto& file : files) EXPECT_TRUE(refused([&] { trace_of(file.first); }, file.second));
  EXPECT_TRUE(refused([] { read_trace("/", {}); }, "Is a directory"));
}

TEST(PublicTraces, HaveTheirKnownCounts) {
  SKIP_WITHOUT_SHARED("files/traces");
  const auto read = [](const std::string& name) {
    return read_trace(test_support::shared_path("files/traces/" + name + ".swf.gz"), {});
  };
  const Trace atlas = read("LLNL-Atlas-2006-2.1-cln");
  EXPECT_EQ(atlas.ncpus, 9216);
  EXPECT_EQ(skips_of(atlas).size(), 1);
  EXPECT_EQ(atlas.jobs.size() + atlas.skipped[std::size_t(Skip::no_processors)].count, 43778);
  EXPECT_EQ(read("HPC2N-2002-head").jobs.size(), 3170 - 25);
  const Trace wagap = read("wagap-2013");
  EXPECT_EQ(wagap.jobs.size(), 17900 - 2);
  EXPECT_EQ(wagap.queues.size(), 11);
}

}  // namespace
}  // namespace runorder::harness::simulate
