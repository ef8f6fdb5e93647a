// The experiments of Pei's thesis, as tables and figures. All data are simulated.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <string>
#include <vector>

#include "pei/figures.hpp"
#include "pei/report.hpp"

namespace pei::reports {

/// A column for each latent size, whose models stand together.
std::string loss_curves(const std::vector<Training>& models, std::size_t depths) {
  std::vector<TitledPlot> plots;
  for (const auto& [name, part] : {std::pair{"divergence", &Losses::divergence},
                                   {"reconstruction", &Losses::reconstruction},
                                   {"total", &Losses::total}}) {
    const bool top = plots.empty();
    for (std::size_t first = 0; first < models.size(); first += depths) {
      Plot plot({.x = {"step"}, .y = {name, !top}, .width = 270, .height = 220});
      if (top && first == 0) plot.line({.label = "validation", .dashed = true});
      for (std::size_t i = depths; i-- > 0;) {
        const Training& model = models[first + i];
        PlotSeries curve{.x = model.steps, .y = model.validation.*part, .colour = plot_colours[i]};
        plot.line(
            series_of({"", curve.x, curve.y}, {.colour = curve.colour, .size = 1, .dashed = true}));
        curve.y = model.training.*part;
        if (top && first == 0) curve.label = fmt::format("{} layers", model.layers);
        plot.line(curve);
      }
      plots.push_back({top ? fmt::format("latent size {}", models[first].latent_size) : "", plot});
    }
  }
  return panels(plots, models.size() / depths);
}

Report grid(const Session& session, const Arguments& /*unused*/) {
  const auto models = train_grid(session);
  std::string table =
      "The last loss in training / in validation, and the share of exact round trips:\n" +
      heading({"latent size", "2 layers", "3 layers", "5 layers", "8 layers"});
  for (std::size_t first = 0; first < models.size(); first += 4) {
    std::vector cells{std::to_string(models[first].latent_size)};
    for (const Training& model : std::span(models).subspan(first, 4)) {
      cells.push_back(fmt::format("{:.2f} / {:.2f}, {:.0f}%", model.training.total.back(),
                                  model.validation.total.back(), 100 * model.round_trips));
    }
    table += row(cells);
  }
  return {table, loss_curves(models, 4)};
}

Report grammar_grid(const Session& session, const Arguments& /*unused*/) {
  std::string table =
      "The last losses, and then percentages:\n" +
      heading({"model", "latent size", "layers", "training", "validation", "exact round trips",
               "same neighbour", "valid decodes", "new formulas", "distinct new ones"});
  std::vector<Training> models;
  for (const auto& [grammar, model, purity, valid, novel, distinct] : train_grammar_grid(session)) {
    table += fmt::format(
        "| {} | {} | {} | {:.2f} | {:.2f} | {:.0f} | {:.0f} | {:.0f} | {:.0f} | {:.0f} |\n",
        grammar ? "Grammar" : "Character", model.latent_size, model.layers,
        model.training.total.back(), model.validation.total.back(), 100 * model.round_trips,
        100 * purity, 100 * valid, 100 * novel, 100 * distinct);
    if (grammar) models.push_back(model);
  }
  return {table, loss_curves(models, 3)};
}

Report beta(const Session& session, const Arguments& /*unused*/) {
  std::string table = "On the validation set, in nats:\n" +
                      heading({"β", "reconstruction", "divergence", "exact round trips"});
  std::vector<TitledPlot> plots;
  for (const Training& model : train_betas(session)) {
    table += fmt::format("| {} | {:.2f} | {:.2f} | {:.0f}% |\n", model.beta,
                         model.validation.reconstruction.back(), model.validation.divergence.back(),
                         100 * model.round_trips);
    Plot plot = latent_plane(400, 320);
    plot.points({.x = {-4, 4}, .y = {-4, 4}, .opacity = 0});  // the same axes in every panel
    for (std::size_t i = model.clouds.size(); i-- > 0;) {
      plot.points(series_of(model.clouds[i], {.label = plots.empty() ? model.clouds[i].name : "",
                                              .colour = plot_colours[i],
                                              .opacity = 0.8}));
    }
    plots.push_back({fmt::format("β = {}", model.beta), plot});
  }
  return {table, panels(plots, 2)};
}

Report picture(const Session& session, const Arguments& /*unused*/) {
  std::string table = "The share of points whose nearest neighbour encodes the same formula:\n" +
                      heading({"spread", "in 16 dimensions", "in the picture"});
  std::vector<TitledPlot> plots;
  for (const auto& [spread, clouds, in_space, in_picture] : picture_space(session)) {
    table += fmt::format("| {} | {:.0f}% | {:.0f}% |\n", spread, 100 * in_space, 100 * in_picture);
    Plot plot({.x = {"t-SNE 1"}, .y = {"t-SNE 2"}, .width = 520, .height = 440});
    PlotSeries numbers{.size = 1.5};
    for (std::size_t i = clouds.size(); i-- > 0;) {
      const bool in_key = 2 * i / clouds.size() == plots.size();  // half of it above each panel
      plot.points(
          series_of(clouds[i], {.label = in_key ? fmt::format("{}: {}", i + 1, clouds[i].name) : "",
                                .colour = plot_colours[i % plot_colours.size()],
                                .opacity = 0.6,
                                .size = 2.5}));
      numbers.x.push_back(Column{clouds[i].x}.mean());
      numbers.y.push_back(Column{clouds[i].y}.mean());
      numbers.texts.push_back(std::to_string(i + 1));
    }
    plots.push_back(
        {fmt::format("Draws, with the spread scaled by {}", spread), plot.points(numbers)});
  }
  return {table, panels(plots, 2)};
}

/// For the formulas of Dataset 1, any other, and none.
constexpr std::array decode_colours{plot_colours[0], plot_colours[1], plot_colours[2],
                                    plot_colours[3], plot_colours[5], other_colour,
                                    invalid_colour};

Report map(const Session& session, const Arguments& /*unused*/) {
  const LatentMap result = map_space(session);
  Plot whole = latent_plane(520, 400);
  Plot middle = whole;
  paint(whole, result.whole, decode_colours, 0.55);
  paint(middle, result.middle, decode_colours, 0.55, false);
  Cloud early = result.path;
  early.x.resize(early.x.size() * 3 / 10);
  early.y.resize(early.x.size());
  whole.line(series_of(early, {.label = "exploration", .opacity = 0.5, .size = 0.6}));
  whole.points(
      series_of(thinned(result.path, early.x.size(), 2), {.label = "samples", .size = 1.3}));
  whole.points({.x = {early.x[0]}, .y = {early.y[0]}, .texts = {"first state"}, .size = 4});
  middle.points(series_of(result.encodings,
                          {.texts = {result.whole.names.begin(), result.whole.names.end() - 2}}));
  std::string table = heading({"greedy decode", "share of the box"});
  for (int i = 0; i < std::ssize(result.whole.names); ++i) {
    table += fmt::format("| {} | {:.1f}% |\n", result.whole.names[i],
                         100 * (result.whole.cells.array() == i).cast<double>().mean());
  }
  return {table, panels({{"The box, and a chain without jumps", whole},
                         {"Its middle, and the mean encodings", middle}},
                        2)};
}

Report process(const Session& session, const Arguments& /*unused*/) {
  const auto settings = vary_process(session);
  std::string tables;
  Plot plot({.x = {"length scale", true}, .y = {"first hit of the truth", true}});
  for (const bool jumps : {false, true}) {
    const char* name = jumps ? "with jumps" : "without jumps";
    tables +=
        fmt::format("\nMean ± sd over the seeds, {}:\n", name) +
        heading({"mean", "length", "first hit", "truth among valid, %", "valid, %", "no hit"});
    PlotSeries runs{.label = name, .colour = plot_colours[jumps ? 1 : 0], .opacity = 0.5};
    for (const ProcessSetting& setting : settings) {
      const Criteria& found = jumps ? setting.with_jumps : setting.without_jumps;
      tables += row({setting.zero_mean ? "zero" : "average",
                     setting.length == 0 ? "learned" : fmt::format("{}", setting.length),
                     found.first_hit.summary(0), found.truth_share.summary(),
                     found.valid_share.summary(), std::to_string(found.misses)});
      if (setting.zero_mean || setting.length == 0) continue;
      runs.y.insert(runs.y.end(), found.first_hit.values.begin(), found.first_hit.values.end());
      runs.x.resize(runs.y.size(), setting.length * (jumps ? 1.04 : 0.96));
    }
    plot.points(runs);
  }
  return {tables, plot.svg()};
}

Report surfaces(const Session& session, const Arguments& /*unused*/) {
  const Surfaces result = survey_surfaces(session);
  std::string table = heading({"mean", "length", "box that the process knows, %",
                               "box in the lowest band, %", "samples of the truth, %"});
  Plot decodes = latent_plane(330, 250);
  paint(decodes, result.decodes, decode_colours, 0.55);
  std::vector<TitledPlot> plots{{"Greedy decodes", decodes}};
  for (const Surface& surface : result.surfaces) {
    const char* mean = surface.zero_mean ? "zero" : "average";
    table += fmt::format("| {} | {} | {:.0f} | {:.0f} | {:.0f} |\n", mean, surface.length,
                         100 * surface.known_share,
                         100 * (surface.heights.cells.array() == 0).cast<double>().mean(),
                         100 * surface.truth_share);
    constexpr std::array blues{"#2171b5", "#6baed6", "#9ecae1", "#c6dbef", "#deebf7", "#f7fbff"};
    Plot plot = latent_plane(330, 250);
    for (std::size_t i = blues.size(); plots.size() == 1 && i-- > 0;) {
      plot.band({.label = surface.heights.names[i], .colour = blues[i]});
    }
    paint(plot, surface.heights, blues, 1, false);
    const bool path_key = plots.size() == 2;
    plot.line(series_of(surface.exploration,
                        {.label = path_key ? "exploration" : "", .opacity = 0.6, .size = 0.5}));
    plot.points(
        series_of(thinned(surface.samples, 0, 7),
                  {.label = path_key ? "samples" : "", .colour = plot_colours[1], .size = 1.5}));
    plots.push_back({fmt::format("Mean: {}; length: {}", mean, surface.length), plot});
  }
  return {table, panels(plots, 3)};
}

std::string law_table(const std::vector<LangmuirStudy>& studies) {
  std::string table =
      "Percent for one site / modified / two sites, and total variation from exact, over seeds:\n" +
      heading({"data", "exact", "mixture prior", "distance", "flat prior", "distance"});
  for (std::size_t k = 0; k < studies[0].inferences.size(); ++k) {
    std::vector cells{studies[0].inferences[k].data};
    for (const auto part : {&LawInference::exact, &LawInference::mixture, &LawInference::flat}) {
      std::array<Column, 3> percent;
      Column distance;
      for (const LangmuirStudy& study : studies) {
        const LawInference& inference = study.inferences[k];
        double& variation = distance.values.emplace_back(0);
        for (std::size_t i = 0; i < 3; ++i) {
          percent[i].values.push_back(100 * (inference.*part)[i]);
          variation += std::abs((inference.*part)[i] - inference.exact[i]) / 2;
        }
      }
      cells.push_back(fmt::format("{:.0f} / {:.0f} / {:.0f}", percent[0].mean(), percent[1].mean(),
                                  percent[2].mean()));
      if (part != &LawInference::exact) cells.push_back(distance.summary(2));
    }
    table += row(cells);
  }
  return table;
}

Report langmuir(const Session& session, const Arguments& /*unused*/) {
  const auto studies = study_langmuir(session);
  const LangmuirStudy& first = studies[0];
  Plot prior = latent_plane(360, 340);
  Plot flat = prior;
  Plot mixture = prior;
  paint(prior, first.density, std::array{"#f7fbff", "#deebf7", "#c6dbef", "#9ecae1", "#6baed6"}, 1);
  prior.points(series_of(first.encodings,
                         {.texts = {first.decodes.names.begin(), first.decodes.names.end() - 2}}));
  const std::array colours{plot_colours[0], plot_colours[1], plot_colours[2], other_colour,
                           invalid_colour};
  paint(flat, first.decodes, colours, 0.5);
  paint(mixture, first.decodes, colours, 0.5, false);
  flat.points(series_of(thinned(first.flat_states, 120, 5), {.size = 1.3}));
  mixture.points(series_of(thinned(first.mixture_states, 120, 5), {.size = 1.3}));
  return {law_table(studies), panels({{"The mixture prior's density", prior},
                                      {"One-site data, flat prior", flat},
                                      {"One-site data, mixture prior", mixture}},
                                     3)};
}

/// The lower one, of an even number.
double median(const std::vector<Answer>& answers, double Answer::* figure) {
  std::vector<double> values;
  std::ranges::transform(answers, std::back_inserter(values), [&](auto& a) { return a.*figure; });
  std::ranges::sort(values);
  return values[(values.size() - 1) / 2];
}

/// Each seed's test error, as a multiple of the true formula's on the same rows.
std::vector<double> error_ratios(const Contest& contest, std::size_t contestant) {
  std::vector<double> ratios;
  for (const Answer& answer : contest.answers[contestant]) {
    ratios.push_back(answer.test_rmse / contest.answers[0][ratios.size()].test_rmse);
  }
  return ratios;
}

std::string median_table(const Comparison& result, const char* title, double Answer::* figure) {
  std::vector<std::string> cells{"problem"};
  cells.insert(cells.end(), contestants.begin(), contestants.end());
  std::string table = fmt::format("\nMedian {}:\n", title) + heading(cells);
  for (const Contest& contest : result.contests) {
    cells = {contest.problem};
    for (const auto& answers : contest.answers) {
      cells.push_back(fmt::format("{:.4g}", median(answers, figure)));
    }
    table += row(cells);
  }
  return table;
}

Report comparison(const Session& session, const Arguments& arguments) {
  const std::uint64_t usual_seeds = session.quick ? 1 : 3;
  const std::uint64_t seeds = arguments.size() > 1 ? std::stoul(arguments[1]) : usual_seeds;
  sympost::detail::require(seeds > 0, "the number of seeds must be positive");
  const Comparison result = compare_engines(session, seeds);
  std::string summary = heading({"engine", "runs within 10% of the truth's test RMSE",
                                 "worst ratio", "mean length", "mean CPU seconds"});
  std::string formulas = "\nThe first seed's formulas:\n\n";
  Plot plot({.x = {"length (nodes)", true},
             .y = {"test RMSE / the true formula's", true},
             .width = 560,
             .height = 380});
  std::vector<PlotSeries> clouds;
  for (std::size_t c = 1; c < contestants.size(); ++c) {
    PlotSeries runs{.label = contestants[c], .colour = plot_colours[c - 1], .opacity = 0.7};
    Column seconds;
    for (const Contest& contest : result.contests) {
      std::ranges::copy(error_ratios(contest, c), std::back_inserter(runs.y));
      for (const Answer& answer : contest.answers[c]) {
        runs.x.push_back(answer.length);
        seconds.values.push_back(answer.seconds);
      }
      formulas += fmt::format("- {}, {}: `{:.150}`\n", contestants[c], contest.problem,
                              contest.answers[c][0].text);
    }
    summary +=
        fmt::format("| {} | {} of {} | {:.3g} | {:.1f} | {:.2f} |\n", contestants[c],
                    std::ranges::count_if(runs.y, [](double r) { return r <= 1.1; }), runs.y.size(),
                    std::ranges::max(runs.y), Column{runs.x}.mean(), seconds.mean());
    clouds.push_back(runs);
  }
  for (std::size_t i = clouds.size(); i-- > 0;) plot.points(clouds[i]);  // ours on top
  const auto& [drawn, kept, audited, leaks] = result.exclusion;
  return {
      fmt::format("The model saw {} of {} draws. Of {} of those, fitted harder, {} fit a target.\n",
                  kept, drawn, audited, leaks) +
          formulas + median_table(result, "training RMSE", &Answer::training_rmse) +
          median_table(result, "test RMSE", &Answer::test_rmse) +
          median_table(result, "length", &Answer::length) + summary,
      plot.svg()};
}

[[maybe_unused]] const std::array registrations{
    experiment("pei_grid", "Pei's losses by latent size and depth [FOLDER]", grid),
    experiment("pei_grammar_grid", "Pei's Grammar VAE by latent size and depth [FOLDER]",
               grammar_grid),
    experiment("pei_beta", "Pei's latent plane for four values of β [FOLDER]", beta),
    experiment("pei_tsne", "Pei's t-SNE picture of 16 latent dimensions [FOLDER]", picture),
    experiment("pei_map", "Pei's map of decodes, with a chain's path [FOLDER]", map),
    experiment("pei_process", "Pei's Gaussian process: its mean and length scale [FOLDER]",
               process),
    experiment("pei_surfaces", "Pei's pictures of the Gaussian process's mean [FOLDER]", surfaces),
    experiment("pei_langmuir", "Pei's Langmuir prior against a flat one [FOLDER]", langmuir),
    experiment("pei_comparison",
               "latent, auto, genetic and sindy on Pei's problems [FOLDER [SEEDS]]", comparison)};

}  // namespace pei::reports
