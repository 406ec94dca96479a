#pragma once

#include <cstdint>

// The part of libpbs's binary interface that we use, so that the project builds without PBS.
namespace runorder::pbs::libpbs {

inline constexpr std::int32_t op_set = 0;
inline constexpr std::int32_t op_at_least = 6;

// attrl and attropl.
struct AttributeNode {
  AttributeNode* next = nullptr;
  const char* name = nullptr;
  const char* resource = nullptr;  // may be null
  const char* value = nullptr;
  std::int32_t op = op_set;
};

// batch_status.
struct ReplyNode {
  ReplyNode* next = nullptr;
  const char* name = nullptr;
  AttributeNode* attributes = nullptr;
  const char* text = nullptr;
};

inline constexpr int unknown_job = 15001;
inline constexpr int invalid_request = 15004;
inline constexpr int system_error = 15010;
inline constexpr int job_is_running = 15015;
inline constexpr int wrong_job_state = 15016;
inline constexpr int protocol_error = 15031;
inline constexpr int unknown_resource = 15035;
inline constexpr int no_nodes = 15064;
inline constexpr int job_has_finished = 15139;
inline constexpr int history_is_off = 15140;

}  // namespace runorder::pbs::libpbs
