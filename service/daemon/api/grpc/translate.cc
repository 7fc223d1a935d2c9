#include "service/daemon/api/grpc/translate.h"

#include <algorithm>
#include <array>

#include "absl/functional/overload.h"
#include "absl/strings/match.h"
#include "utf8_validity.h"

namespace optgym {
namespace {

// A status travels percent-encoded in metadata, of which clients take 8 kB.
constexpr size_t kLongestMessage = 2400;

// A backend can put anything into an Error.
int32_t CodeOf(const Error& error) {
  const bool known = error.code >= Code::kCancelled && error.code <= Code::kUnauthenticated;
  return static_cast<int32_t>(known ? error.code : Code::kInternal);
}

std::string MessageOf(const Error& error) {
  return AsUtf8(error.message.substr(0, kLongestMessage));
}

template <typename T>
void WriteArray(const Array<T>& array, auto& out) {
  out.mutable_shape()->Assign(array.shape.begin(), array.shape.end());
  out.mutable_values()->Assign(array.values.begin(), array.values.end());
}

void WriteGraph(const Graph& graph, v1::Graph& out) {
  out.set_num_nodes(graph.num_nodes);
  WriteArray(graph.edge_index, *out.mutable_edge_index());
  for (const auto& [name, array] : graph.nodes) WriteArray(array, (*out.mutable_nodes())[name]);
  for (const auto& [name, array] : graph.edges) WriteArray(array, (*out.mutable_edges())[name]);
  for (const std::string& name : graph.names) out.add_names(AsUtf8(name));
}

void WriteObservation(const Value& value, v1::Observation& out) {
  std::visit(
      absl::Overload{[&](int64_t integer) { out.set_integer(integer); },
                     [&](double real) { out.set_real(real); },
                     [&](std::string&& text) { out.set_text(AsUtf8(std::move(text))); },
                     [&](Data&& data) { out.set_data(std::move(data.bytes)); },
                     [&](const Ints& ints) { WriteArray(ints, *out.mutable_ints()); },
                     [&](const Floats& floats) { WriteArray(floats, *out.mutable_floats()); },
                     [&](const Graph& graph) { WriteGraph(graph, *out.mutable_graph()); },
                     [](const BuildPlan& /*only from a faulty backend*/) {}},
      value.Decode());
}

void WriteMeasurements(const Timestep& timestep, auto& out) {
  out.set_step(timestep.step);
  for (const std::string& notice : timestep.notices) out.add_notices(AsUtf8(notice));
  for (const auto& [name, value] : timestep.observations) {
    if (value.ok()) {
      WriteObservation(*value, (*out.mutable_observations())[name]);
    } else {
      Write(value.error(), (*out.mutable_errors())[name]);
    }
  }
  for (const auto& [name, reward] : timestep.rewards) {
    if (reward.ok()) {
      (*out.mutable_rewards())[name] = *reward;
    } else {
      Write(reward.error(), (*out.mutable_errors())[name]);
    }
  }
}

void WriteAll(const std::vector<std::string>& texts,
              google::protobuf::RepeatedPtrField<std::string>& out) {
  for (const std::string& text : texts) out.Add(AsUtf8(text));
}

void WriteOption(const OptionSpec& option, v1::Option& out) {
  out.set_name(option.name);
  out.set_description(option.description);
  out.set_default_value(option.default_value);
  WriteAll(option.choices, *out.mutable_choices());
  out.mutable_range()->Assign(option.range.begin(), option.range.end());
}

void WriteSpace(const ObservationSpec& spec, v1::ObservationSpace& out) {
  static constexpr std::array kTypes = {"integer", "real",   "text", "data",
                                        "ints",    "floats", "graph"};
  out.set_name(spec.name);
  out.set_description(spec.description);
  out.set_type(kTypes[static_cast<size_t>(spec.type)]);
  out.mutable_shape()->Assign(spec.shape.begin(), spec.shape.end());
  out.mutable_labels()->Assign(spec.labels.begin(), spec.labels.end());
  out.set_deterministic(spec.deterministic);
}

}  // namespace

RequestedAction ReadAction(const v1::Action& action) {
  using enum Action::Kind;
  Action read{.parameters = {action.parameters().begin(), action.parameters().end()},
              .functions = {action.functions().begin(), action.functions().end()},
              .settings = {action.settings().begin(), action.settings().end()}};
  if (action.has_name()) {
    return NamedAction{action.name(), std::move(read.parameters), std::move(read.functions),
                       std::move(read.settings)};
  }
  if (action.kind_case() == v1::Action::KIND_NOT_SET && read.settings.empty()) return {};
  read.kind = action.has_index() ? kIndex : action.has_policy() ? kFinish : kPipeline;
  read.index = action.index();
  read.text = action.has_policy() ? action.policy() : action.pipeline();
  return read;
}

std::vector<RequestedAction> ReadActions(
    const google::protobuf::RepeatedPtrField<v1::Action>& actions) {
  std::vector<RequestedAction> read;
  read.reserve(actions.size());
  for (const v1::Action& action : actions) read.push_back(ReadAction(action));
  return read;
}

Upload ReadUpload(const v1::AddBenchmarkRequest& request) {
  Upload upload{.flags = {request.flags().begin(), request.flags().end()}};
  for (const v1::File& file : request.files()) {
    upload.files.push_back({file.name(), file.has_text() ? file.text() : file.data()});
  }
  if (request.has_run()) {
    const v1::Run& run = request.run();
    upload.run = {{run.args().begin(), run.args().end()}, run.stdin()};
  }
  return upload;
}

std::string AsUtf8(std::string text) {
  for (size_t at = 0; (at += utf8_range::SpanStructurallyValid(std::string_view(text).substr(at))) <
                      text.size();) {
    text[at] = '?';
  }
  return text;
}

Status FromStatus(const grpc::Status& status) {
  if (status.ok()) return {};
  std::string message = status.error_message();
  if (absl::StrContains(message, "larger than max")) message += " (--max-message-mb)";
  if (message.starts_with("failed to connect") || message.starts_with("empty address list")) {
    message += "; check the address, and with TLS the certificates and the key";
  }
  return Error{static_cast<Code>(status.error_code()), "RPC_FAILED", message};
}

Status FromStatus(const grpc::Status& status, const grpc::ClientContext& call) {
  if (status.ok()) return {};
  Error error = FromStatus(status).error();
  const auto& trailers = call.GetServerTrailingMetadata();
  if (const auto reason = trailers.find("optgym-reason"); reason != trailers.end()) {
    error.reason.assign(reason->second.begin(), reason->second.end());
  } else if (error.code == Code::kResourceExhausted) {
    error.reason = "LIMIT";  // gRPC itself refuses a message that is too large.
  }
  return error;
}

Error FromMessage(const v1::Error& error) {
  return {static_cast<Code>(error.code()), error.reason(), error.message()};
}

std::string ReasonOf(const Error& error) {
  const bool is_word =
      error.reason.size() <= 64 &&
      error.reason.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == std::string::npos;
  return is_word ? error.reason : "BAD_BACKEND";
}

grpc::Status ToStatus(const Error& error) {
  return {static_cast<grpc::StatusCode>(CodeOf(error)), MessageOf(error)};
}

void Write(const Error& error, v1::Error& out) {
  out.set_code(CodeOf(error));
  out.set_reason(ReasonOf(error));
  out.set_message(MessageOf(error));
}

void Write(const Timestep& timestep, v1::Timestep& out) {
  out.set_session(timestep.session);
  if (timestep.closed) return;
  out.set_changed(timestep.changed);
  out.set_done(!timestep.decision);
  out.set_done_reason(timestep.done_reason);
  if (const std::optional<Decision>& decision = timestep.decision) {
    v1::Decision& next = *out.mutable_decision();
    next.set_phase(decision->phase);
    next.set_size(decision->size);
    next.mutable_legal()->Assign(decision->legal.begin(), decision->legal.end());
    if (decision->default_index) next.set_default_index(*decision->default_index);
  }
  WriteMeasurements(timestep, out);
}

void Write(const Result<Timestep>& outcome, v1::EvaluateResponse& out) {
  if (outcome.ok()) {
    WriteMeasurements(*outcome, out);
  } else {
    Write(outcome.error(), *out.mutable_error());
  }
}

void Write(const EnvSpec& spec, const ActionList& actions, const Offer* offer,
           v1::Environment& out) {
  for (const std::string& name : spec.examples) out.add_examples(AsUtf8(name));
  out.set_name(spec.name);
  out.set_description(spec.description);
  out.set_compiler_version(offer != nullptr ? offer->compiler_version : spec.compiler_version);
  WriteAll(spec.endings, *out.mutable_endings());
  WriteAll(spec.generators, *out.mutable_generators());
  out.set_takes_pipelines(spec.takes_pipelines);
  out.set_recipe_prologue(spec.recipe_prologue);
  out.set_recipe_separator(spec.recipe_separator);
  for (const ActionSpec& action : actions.specs()) {
    v1::ActionSpace& space = *out.add_actions();
    space.set_name(action.name);
    space.set_pipeline(action.pipeline);
    space.set_trust(action.trust);
    space.set_trust_reason(action.trust_reason);
    for (const OptionSpec& parameter : action.parameters)
      WriteOption(parameter, *space.add_parameters());
  }
  out.set_max_decision_size(std::max<int32_t>(spec.max_decision_size, out.actions_size()));
  out.mutable_phases()->Assign(spec.phases.begin(), spec.phases.end());
  if (spec.max_decision_size > 0) {
    for (const auto& [name, kind] : kNamedActions) {
      v1::ActionSpace& space = *out.add_actions();
      space.set_name(name);
      space.set_by_name_only(true);
    }
  }
  for (const ObservationSpec& observation : spec.observations) {
    if (observation.internal) continue;
    v1::ObservationSpace& space = *out.add_observations();
    WriteSpace(observation, space);
    if (Tally::Gives(observation)) {
      space.clear_shape();
      space.add_shape(static_cast<int32_t>(actions.specs().size()));
    }
    if (offer == nullptr || !offer->shapes.contains(observation.name)) continue;
    const std::vector<int32_t>& shape = offer->shapes.at(observation.name);
    space.mutable_shape()->Assign(shape.begin(), shape.end());
  }
  for (const RewardSpec& reward : spec.rewards) {
    v1::RewardSpace& space = *out.add_rewards();
    space.set_name(reward.name);
    space.set_description(reward.description);
    space.set_cost(reward.cost);
    space.set_baseline(reward.baseline);
    space.set_deterministic(spec.ObservationNamed(reward.cost).deterministic);
  }
  for (const OptionSpec& option : spec.options) WriteOption(option, *out.add_options());
  out.set_takes_functions(spec.takes_functions);
  for (const SettingSpec& setting : offer != nullptr ? offer->settings : spec.settings) {
    v1::Setting& space = *out.add_settings();
    space.set_name(setting.name);
    space.set_description(setting.description);
    WriteAll(setting.choices, *space.mutable_choices());
    space.mutable_range()->Assign(setting.range.begin(), setting.range.end());
    space.set_trust(setting.trust);
    space.set_for_code(setting.for_code);
    space.set_by_function(setting.by_function);
  }
}

void Write(const Upload& upload, v1::GetBenchmarkResponse& out) {
  for (const auto& [name, bytes] : upload.files) {
    v1::File& file = *out.add_files();
    file.set_name(AsUtf8(name));
    AsUtf8(bytes) == bytes ? file.set_text(bytes) : file.set_data(bytes);
  }
  for (const std::string& flag : upload.flags) out.add_flags(AsUtf8(flag));
  if (!upload.run) return;
  out.mutable_run()->set_stdin(AsUtf8(upload.run->input));
  for (const std::string& word : upload.run->args) out.mutable_run()->add_args(AsUtf8(word));
}

void Write(const SearchHints& hints, v1::SearchHints& out) {
  for (const std::string& model : hints.policies) out.add_policies(AsUtf8(model));
  out.set_start_command(AsUtf8(hints.start_command));
  out.mutable_options()->insert(hints.options.begin(), hints.options.end());
  out.set_cost(hints.cost);
  out.set_timed(hints.timed);
  out.set_baseline(hints.baseline);
  out.set_rival(hints.rival);
  out.set_check(hints.check);
  out.set_check_meaning(hints.check_meaning);
  out.set_checkable(hints.checkable);
  out.set_caveat(hints.caveat);
  out.set_recipe(hints.recipe);
  out.set_recipe_command(hints.recipe_command);
  out.set_idle_action(hints.idle_action);
  out.set_function_table(hints.function_table);
  out.set_function_unit(hints.function_unit);
  out.set_learned_set(hints.learned_set);
  out.set_usual_settings(hints.usual_settings);
  out.set_parts(hints.parts);
  out.set_sites(hints.sites);
  out.set_pipelines(hints.pipelines);
  out.set_digests(hints.digests);
  out.set_stock_env(hints.stock_env);
  out.set_flags(hints.flags);
  out.set_strategy(hints.strategy);
  out.set_survivors(hints.survivors);
  out.set_proposals(hints.proposals);
  out.set_work(hints.work);
  out.mutable_products()->insert(hints.products.begin(), hints.products.end());
  WriteAll(hints.setting_trials, *out.mutable_setting_trials());
  WriteAll(hints.function_actions, *out.mutable_function_actions());
  WriteAll(hints.baseline_actions, *out.mutable_baseline_actions());
  WriteAll(hints.compiler_flags, *out.mutable_compiler_flags());
  WriteAll(hints.extra_actions, *out.mutable_extra_actions());
  for (const auto& start : hints.starts) WriteAll(start, *out.add_starts()->mutable_texts());
  for (const auto& [pass, forms] : hints.variants)
    WriteAll(forms, *(*out.mutable_variants())[pass].mutable_texts());
  for (const auto& [whole, parts] : hints.expansions)
    WriteAll(parts, *(*out.mutable_expansions())[whole].mutable_texts());
}

}  // namespace optgym
