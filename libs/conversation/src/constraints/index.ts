export { ConstraintPool, fitConstraints } from './fit-constraints.js';
export { constraintLine, renderSummaryText, type SummaryFields } from './summary-text.js';
