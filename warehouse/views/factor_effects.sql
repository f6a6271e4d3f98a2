-- One row is a factor or an interaction, for one metric, in a study whose arms form a factorial.
select
    study_id,  -- The study.
    factor,  -- The factor, or an interaction's factors joined by " × ".
    metric,  -- What the effect is measured in.
    effect,  -- The mean change in the metric. For an interaction, a difference of differences.
    ci_low,  -- The low end of its interval, Holm-adjusted over the factorial's effects.
    ci_high,  -- The high end of that interval.
    seeds,  -- The seeds judged for each arm.
    change,  -- The two levels, from and to. Null for an interaction.
    held_fixed,  -- The factors that all of the factorial's arms share.
    split,  -- The part of the data that it was measured on.
    scale,  -- reduced or full. A reduced effect holds at its own scale only.
    verdict,  -- increase, decrease or inconclusive.
    detectable_effect,  -- The smallest effect that these seeds find four times in five.
    rule_version  -- The version of the rules that gave the interval.
from internal.factor_effects
order by study_id, metric, position
