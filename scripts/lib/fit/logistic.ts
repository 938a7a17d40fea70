import { sum } from '../../../src/base/collections.js';

export interface Sample {
  readonly values: readonly number[];
  readonly isPositive: boolean;
  readonly weight: number;
}

/** The penalty on the square of each standardised coefficient, which keeps similar signals from offsetting one another. */
const PENALTY = 5;
const TOLERANCE = 1e-6;

function dot(a: Float64Array, b: Float64Array): number {
  let total = 0;
  for (let index = 0; index < a.length; index++) total += (a[index] as number) * (b[index] as number);
  return total;
}

/** Fits a logistic regression, by Newton steps on one coefficient at a time. The result has no random part. */
export function fitLogistic(samples: readonly Sample[]): { bias: number; coefficients: number[] } {
  const columns = (samples[0]?.values ?? []).map((_, index) => {
    const raw = Float64Array.from(samples, ({ values }) => values[index] as number);
    const mean = sum(raw, (value) => value) / raw.length;
    const spread = Math.sqrt(sum(raw, (value) => (value - mean) ** 2) / raw.length) || 1;
    return { values: raw.map((value) => (value - mean) / spread), mean, spread, penalty: PENALTY, coefficient: 0 };
  });
  const constant = { values: new Float64Array(samples.length).fill(1), penalty: 0, coefficient: 0 };
  const logOdds = new Float64Array(samples.length);
  const errors = new Float64Array(samples.length);
  const curvatures = new Float64Array(samples.length);
  for (let largestStep = Infinity; largestStep > TOLERANCE; ) {
    largestStep = 0;
    for (const column of [constant, ...columns]) {
      samples.forEach(({ isPositive, weight }, index) => {
        const probability = 1 / (1 + Math.exp(-(logOdds[index] as number)));
        errors[index] = weight * (Number(isPositive) - probability);
        curvatures[index] = weight * probability * (1 - probability) * (column.values[index] as number);
      });
      const slope = dot(errors, column.values) - column.penalty * column.coefficient;
      const step = slope / (dot(curvatures, column.values) + column.penalty);
      column.coefficient += step;
      column.values.forEach((value, index) => {
        logOdds[index] = (logOdds[index] as number) + step * value;
      });
      largestStep = Math.max(largestStep, Math.abs(step));
    }
  }
  return {
    bias: constant.coefficient - sum(columns, ({ coefficient, mean, spread }) => (coefficient * mean) / spread),
    coefficients: columns.map(({ coefficient, spread }) => coefficient / spread),
  };
}
