-- One row is a claim in a study that tests it. A claim that no study tests has one row too.
select
    claims.paper_id,  -- The paper that makes the claim.
    claims.claim_id,  -- The claim's id in the paper file.
    verdicts.study_id,  -- The study that tests it.
    claims.metric,  -- What the effect is measured in.
    verdicts.reported_effect,  -- Treatment minus baseline, from the paper's cells.
    verdicts.measured_effect,  -- Treatment minus baseline, from the study's runs. For a trend, the slope.
    verdicts.ci_low,  -- The low end of its interval, Holm-adjusted over the study's claims.
    verdicts.ci_high,  -- The high end of that interval.
    verdicts.seeds,  -- The seeds judged for each arm.
    verdicts.scale,  -- reduced, full or rescored. A reduced study speaks only to the direction.
    verdicts.verdict,  -- same_direction, reversed, negligible, inconclusive or not_run. For a value, as for a cell.
    verdicts.reason,  -- The answer in words, what would settle an open one, and then the interval.
    claims.kind,  -- difference, range, tally, failure, trend or value.
    verdicts.failed_seeds,  -- The judged runs, over both arms, that did not train.
    verdicts.detectable_effect,  -- The smallest effect that these seeds find four times in five.
    verdicts.rule_version,  -- The version of the rules that gave the verdict.
    verdicts.seeds_needed  -- The seeds an arm that would find the claimed effect four times in five.
from internal.claims
join internal.claim_verdicts as verdicts using (subject)
order by verdicts.study_id nulls last, claims.paper_id, claims.claim_id
