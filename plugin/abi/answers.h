#pragma once

#include <runorder.h>

#include "plugin/instance.h"

// Gives the instance's answers their C types.
namespace runorder::abi {

// These two keep the host's `size`.
void fill_result(runorder_result& result, const CycleResult& from);
void fill_rules(runorder_rules& rules, const Instance& instance, Time now);

void visit_settings(const Instance& instance, runorder_setting_visitor visit, void* context);
void visit_notices(const Instance& instance, Time now, runorder_notice_visitor visit,
                   void* context);
void visit_policies(const Config& config, runorder_policy_visitor visit, void* context);
void visit_shares(const Engine& engine, Time now, runorder_share_visitor visit, void* context);

}  // namespace runorder::abi
