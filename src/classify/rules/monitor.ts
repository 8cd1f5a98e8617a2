import { MISSING } from '../context/missing.js';
import type { RuleTable } from './rule.js';

export const MONITOR: RuleTable = {
  title: 'Monitor and Sentinel',
  rules: [
    {
      id: 'log-table-unknown',
      class: 'propagation',
      onlyAfter: MISSING,
      says: /Failed to resolve table|Table for output stream <name> is not available|one of the tables does not exist/i,
      advice: 'Check the names of the tables, and that something sends them to this workspace.',
      sample: `Code="BadRequest" Message="'where' operator: Failed to resolve table expression named 'Crates_CL'"`,
    },
    {
      id: 'sentinel-not-onboarded',
      class: 'propagation',
      onlyAfter: MISSING,
      says: /is not onboarded to (?:Microsoft|Azure) Sentinel/,
      advice: 'Onboard the workspace first, and take the workspace id from that resource.',
      sample: `Code="BadRequest" Message="Workspace 'log-orchard' is not onboarded to Microsoft Sentinel."`,
    },
  ],
};
