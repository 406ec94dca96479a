#include <fmt/core.h>

#include <ctime>

#include "hooks/harness/frame/library_options.h"
#include "hooks/harness/frame/program.h"
#include "hooks/harness/pbs/commands.h"
#include "hooks/harness/pbs/install/installation.h"
#include "hooks/harness/pbs/install/sched_config.h"
#include "hooks/harness/pbs/install/scripts.h"
#include "hooks/harness/pbs/install/site.h"
#include "hooks/harness/pbs/install/site_rules.h"
#include "hooks/harness/pbs/install/strictness.h"
#include "hooks/harness/text/terminal.h"
#include "hooks/pbs/cluster/marks.h"
#include "hooks/pbs/server/values.h"

namespace runorder::harness {
namespace {

using namespace pbs_install;
namespace fs = std::filesystem;

// It bounds how late a change of period takes effect on a quiet cluster.
constexpr std::int64_t longest_iteration_seconds = 60;

// The scheduler will run or obey these files as root.
void check_is_protected(const fs::path& path) {
  for (fs::path part = fs::canonical(path); part != part.root_path(); part = part.parent_path()) {
    const fs::perms mode = fs::status(part).permissions();
    if ((mode & (fs::perms::others_write | fs::perms::sticky_bit)) != fs::perms::others_write)
      continue;
    throw std::runtime_error(
        fmt::format("any user could replace {}; run `chmod o-w {}`", path.string(), part.string()));
  }
}

class Installer {
 public:
  explicit Installer(const Arguments& arguments)
      : former_(load_installation(site_.installation)), wanted_(former_) {
    if (arguments.has("config")) wanted_.config = fs::absolute(arguments.text("config"));
    if (wanted_.config.empty()) wanted_.config = carried_config_;
    if (arguments.has("plugin")) wanted_.plugin = fs::absolute(arguments.text("plugin"));
    if (arguments.has("trust-accounts")) {
      const std::string answer = arguments.text("trust-accounts");
      if (answer != "yes" && answer != "no") throw UsageError("--trust-accounts takes yes or no");
      wanted_.trust_accounts = answer == "yes";
    }
  }

  // PBS goes on in its own order until the last few, which switch over.
  Changes plan() {
    const host::Library library(wanted_.plugin);
    check_paths(library);
    host::InstanceOptions options = instance_options(wanted_.config, RUNORDER_OPEN_READ_ONLY);
    if (wanted_.config == carried_config_ && !fs::exists(carried_config_)) {
      options.config_text = carry_rules(library);
    }
    host::Instance instance(library, options);
    strictness_ =
        strictness_for_pbs(instance, *open_pbs_calendar(site_, library), std::time(nullptr));
    warn_of_open_shares(instance);
    if (!former_.is_finished) {
      if (auto usage = carry_usage(site_, instance, library, wanted_.config))
        changes_.push_back(*usage);
    }
    prepare_server();
    write_file(wrapper_, wrapper_script(describe_wrapper()), runnable, "the scheduler's script");
    install_hook();
    switch_over();
    if (changes_.empty() && wanted_ == former_ && former_.is_finished) return {};
    changes_.insert(changes_.begin(), keep_former_settings());
    changes_.push_back(finish());
    return std::move(changes_);
  }

 private:
  void check_paths(const host::Library& library) const {
    if (wrapper_.string().find_first_of(" \t\n\"'\\$`;&|<>()*?#") != std::string::npos) {
      throw std::runtime_error("sched_config cannot name " + wrapper_.string() +
                               ", which has a space or a character special to the shell");
    }
    if (!fs::exists(program_)) {
      throw std::runtime_error(program_.string() + " is missing; install it beside this command");
    }
    for (const fs::path& path : {program_, fs::path(library.path()), fs::path(wanted_.config)}) {
      if (fs::exists(path)) check_is_protected(path);
    }
  }

  std::string carry_rules(const host::Library& library) {
    std::string text = import_site_rules(site_, former_, library);
    write_file(carried_config_, text, readable, "the site's rules, carried over");
    for (const std::string_view line : pbs::split(text, '\n')) {
      if (!line.starts_with('#')) changes_.back().description.append("\n").append(line);
    }
    return text;
  }

  void warn_of_open_shares(host::Instance& instance) const {
    if (wanted_.trust_accounts || former_.is_finished) return;
    instance.list_policies([](const runorder_policy& policy) {
      const std::string_view field = policy.share_by;
      if (!field.starts_with("account") && field != "share") return;
      print_warning(fmt::format(
          "policy {} goes by a field that each job's owner sets: a listed share is open to all "
          "unless it names its users or groups, and an unlisted one counts as the owner's own",
          policy.name));
    });
  }

  void write_file(const fs::path& path, const std::string& text, fs::perms permissions,
                  std::string_view purpose) {
    if (content_of(path) == text && fs::status(path).permissions() == permissions) return;
    changes_.push_back({fmt::format("write {}: {}", path.string(), purpose),
                        [=] { pbs::replace_file(path, text, permissions); }});
  }

  void set(const std::string& name, const std::string& value) {
    if (site_.setting(name) == value) return;
    wanted_.former_settings.emplace(name, site_.setting(name));
    changes_.push_back(site_.set(name, value));
  }

  void prepare_server() {
    for (const auto& [name, type] : {std::pair{pbs::rank_resource, "long"},
                                     {pbs::go_resource, "boolean"},
                                     {pbs::cap_resource, "string"}}) {
      const pbs::Record* resource = site_.find_resource(name);
      if (resource == nullptr) {
        changes_.push_back(
            site_.qmgr(fmt::format("create resource {} type={},flag=r", name, type)));
      } else if (resource->get("flag") != "r") {
        changes_.push_back(site_.qmgr(fmt::format("set resource {} flag=r", name)));
      }
    }
    // PBS's default of two weeks would swell a server that has kept no history so far.
    if (!pbs::is_true(site_.setting("server job_history_enable")) &&
        site_.setting("server job_history_duration").empty()) {
      set("server job_history_duration", "24:00:00");
    }
    set("server job_history_enable", "True");
    const std::string iteration = "server scheduler_iteration";
    if (pbs::parse_integer(site_.setting(iteration)).value_or(INT64_MAX) >
        longest_iteration_seconds) {
      set(iteration, std::to_string(longest_iteration_seconds));
    }
  }

  Wrapper describe_wrapper() const {
    Wrapper wrapper{
        .program = program_,
        .arguments = {"--config", wanted_.config, "--folder", site_.folder},
        .log_folder = site_.setting("sched default sched_log"),
        .alarm_seconds =
            pbs::parse_integer(site_.setting("sched default server_dyn_res_alarm")).value_or(0)};
    if (wrapper.log_folder.empty()) wrapper.log_folder = site_.conf.home + "/sched_logs";
    std::vector<std::string>& words = wrapper.arguments;
    if (!wanted_.plugin.empty()) words.insert(words.end(), {"--plugin", wanted_.plugin});
    if (strictness_.is_strict[RUNORDER_PRIME]) words.emplace_back("--strict-in-prime");
    if (strictness_.is_strict[RUNORDER_NON_PRIME]) words.emplace_back("--strict-in-non-prime");
    if (wanted_.trust_accounts) words.emplace_back("--trust-accounts");
    return wrapper;
  }

  void install_hook() {
    const fs::path script = site_.folder / "hook.py";
    const std::size_t before = changes_.size();
    write_file(script, hook_script(), readable, "holds a new job back until it has been ordered");
    const pbs::Record* hook = site_.find_hook();
    if (hook == nullptr) {
      changes_.push_back(site_.qmgr(fmt::format("create hook {} event=queuejob", hook_name)));
    } else if (hook->get("enabled") == "false") {
      changes_.push_back(site_.qmgr(fmt::format("set hook {} enabled=true", hook_name)));
    }
    if (changes_.size() == before && former_.is_finished) return;
    changes_.push_back(site_.qmgr(
        fmt::format("import hook {} application/x-python default {}", hook_name, script.string())));
  }

  void switch_over() {
    const auto edit = [edit = SchedConfigEdit{wrapper_, strictness_.is_strict}](
                          std::string_view text) { return add_our_edits(text, edit); };
    if (!former_.is_finished) {
      // With no time limit, so that every job that must be held back is marked from the start.
      std::vector<std::string> words = describe_wrapper().arguments;
      words.insert(words.begin(), program_);
      changes_.push_back(
          {"order the waiting jobs once, as a trial", [words] { output_of(words); }});
    }
    const std::string text = content_of(site_.sched_config);
    if (edit(text) != text) changes_.push_back(site_.edit_sched_config(edit));
    if (strictness_.backfill_depth) {
      set("server backfill_depth", std::to_string(*strictness_.backfill_depth));
    }
    set("server job_sort_formula", "");
    set("sched default job_sort_formula", "");
  }

  Change keep_former_settings() {
    return {fmt::format("keep the former settings in {}", site_.folder.string()), [this] {
              fs::create_directory(site_.folder);
              fs::permissions(site_.folder, fs::perms{0750});
              pbs::replace_file(site_.former_sched_config,
                                remove_our_edits(content_of(site_.sched_config)), readable);
              wanted_.is_finished = false;
              save_installation(site_.installation, wanted_);
            }};
  }

  Change finish() {
    Change change = site_.reload_scheduler();
    change.apply = [this, reload = change.apply] {
      reload();
      wanted_.is_finished = true;
      save_installation(site_.installation, wanted_);
    };
    return change;
  }

  Site site_;
  fs::path carried_config_ = site_.folder / "runorder.conf";
  fs::path wrapper_ = site_.folder / "cycle";
  fs::path program_ = fs::read_symlink("/proc/self/exe").parent_path() / "runorder-pbs-cycle";
  Installation former_;
  Installation wanted_;
  Strictness strictness_;
  Changes changes_;
};

void run_install(const Arguments& arguments, std::ostream& out) {
  Installer installer(arguments);
  confirm_and_apply(installer.plan(), arguments, out);
}

}  // namespace

Command pbs_install_command() {
  std::vector<Option> options = confirmation_options();
  options.insert(
      options.begin(),
      {{"config", "FILE", "The configuration to use, in place of the site's present rules"},
       {"trust-accounts", "yes|no", "Whether the site checks jobs' accounts and projects"},
       plugin_option()});
  return {
      .name = "pbs install",
      .summary = "Make the OpenPBS scheduler on this machine follow runorder",
      .example = "sudo runorder pbs install",
      .options = options,
      .run = run_install,
  };
}

}  // namespace runorder::harness
