import { RESTING_STATE } from '../parse/text.js';
import { CURRENT_STATE } from './phrases.js';
import { anyWording, type RuleTable } from './rule.js';

/** A limit on requests in a span of time, which services also call a quota. */
const RATE =
  /(?:request|call) (?:volume )?quota(?! increase)|rate limit|throttl|\b(?:requests|calls|operations|writes|reads)\b[^.]{0,60}(?:per (?:second|minute|hour)|exceeded)|number of (?:\w{1,20} ){0,2}(?:requests|calls|operations|retries|attempts)/i;

/** These come with any status, and often with "try again later". */
export const REFUSALS: RuleTable = {
  title: 'Permanent wordings that services share',
  rules: [
    {
      id: 'no-capacity',
      class: 'permanent',
      explainedBy: [],
      says: anyWording(
        /(?:not have (?:sufficient|enough)|insufficient|not enough|out of|lack of) (?:\w{1,20} ){0,2}capacity/,
        /Allocation failed|Capacity (?:Restrictions|constraints)|capacity is not available/,
        /experiencing high demand|heavy usage in|unavailable at this time in region/,
        /No available instances to satisfy|Not enough available (?:\w{1,20} ){0,3}to satisfy|not have enough resources available/,
      ),
      advice:
        'The region or zone has no capacity for this size, which seldom changes within a run. Try another size or zone.',
      sample: 'Status=503 Code="ServiceUnavailable" Message="We are experiencing high demand in North Pole."',
    },
    {
      id: 'version-unsupported',
      class: 'permanent',
      explainedBy: [],
      says: /(?<!API )\bversion (?:\S{1,40} ){0,2}is (?:not|no longer) (?:supported|available)|K8sVersionNotSupported/i,
      advice: 'Choose a version that the service still offers. For AKS, `az aks get-versions` lists them.',
      sample:
        'Code="AgentPoolK8sVersionNotSupported" Message="Version 1.24.9 is not supported in this region."',
    },
    {
      id: 'region-restricted',
      class: 'permanent',
      explainedBy: [],
      says: anyWording(
        /not accepting (?:new customers|creation of new)|(?:restricted from provisioning|provisioning is restricted) in/,
        /not (?:available|allowed|supported|enabled) (?:for (?:this|your|the) subscription|in (?:this|the|your) (?:\w{1,20} )?(?:region|location|subscription))/,
        /(?:try|choose|select)\w{0,3} (?:\w{1,20} ){0,4}(?:different|another) (?:region|location)/,
      ),
      advice: 'The subscription cannot have this in this region. Choose another, or ask for access.',
      sample: 'Code="Conflict" Message="North Pole is not accepting new customers. Please try again later."',
    },
    {
      id: 'quota',
      class: 'permanent',
      explainedBy: [],
      says: anyWording(
        /exceed\w{0,3} (?:\S{1,40} ){0,6}quota|quota (?:\S{1,40} ){0,4}(?:exceeded|reached)/,
        /(?:additional|insufficient|not enough|over|out of|available) (?:\w{1,20} ){0,2}quota/,
        /quota increase|has (?:a )?quota of|reached (?:its|the|your) (?:\w{1,20} )?quota/,
      ),
      unless: RATE,
      advice: 'Ask for more quota in this region, free some, or choose another size or region.',
      sample:
        'Status=409 Code="OperationNotAllowed" Message="It would exceed the approved Total Regional Cores quota."',
    },
    {
      id: 'count-limit',
      class: 'permanent',
      explainedBy: [],
      says: anyWording(
        /(?:reached|exceed(?:s|ed)?) (?:the |its |your )?max(?:imum)? (?:allowed )?(?:number|count|limit) of/,
        /max(?:imum)? (?:allowed )?number of [^.]{1,100} (?:reached|exceeded)|cannot (?:create|have|add) more than/,
        /reached (?:its|the|your) limit of|(?:subscription|account|tenant) has a limit of/,
      ),
      unless: RATE,
      advice: 'There are as many of these as the service allows. Delete some, or ask for a higher limit.',
      sample: 'Status=429 Code="429" Message="You have reached the maximum number of free plans."',
    },
    {
      id: 'said-policy-denied',
      class: 'permanent',
      explainedBy: [],
      says: /(?:disallowed|denied) by (?:an? |azure )?policy|because of policy violation/i,
      advice: 'A policy denies the request. Meet the named policy, or ask its owner for an exemption.',
      sample: `Code="InvalidTemplateDeployment" Message="Resource 'crates' was disallowed by policy."`,
    },
    {
      id: 'cooling-down',
      class: 'permanent',
      explainedBy: [],
      says: anyWording(
        /\b(?:try again|retry) (?:after|in) (?:(?:[2-9]|\d{2,3}) hours|\d{1,3} days?)\b/,
        /\bonly (?:\w{1,20} ){0,3}(?:once|twice|\w{1,5} times) (?:every|in|per|within|a) (?:\d{1,3} hours|(?:\d{1,3} )?days?)\b/,
      ),
      advice: 'The service allows this change again only after hours or days. Run again then.',
      sample: 'Status=429 Code="TooManyRequests" Message="The tier can change only once every 24 hours."',
    },
    {
      id: 'soft-deleted',
      class: 'permanent',
      explainedBy: [],
      says: /exists in (?:a )?deleted state|deleted but recoverable state|(?:existing|been|was|is|in a) soft.deleted|soft.deleted \w{1,30} exists/i,
      advice: 'A soft-deleted object holds the name. Recover or purge it, or choose another name.',
      sample: 'Status=409 Code="Conflict" Message="Secret crate is in a deleted but recoverable state."',
    },
    {
      id: 'resource-in-failed-state',
      class: 'permanent',
      explainedBy: ['update', 'delete'],
      says: anyWording(
        /\b(?:is|are) (?:currently |now )?in (?:an? |the )?(?:Failed (?:provisioning )?state|(?:provisioning )?state:? Failed)/,
        `${CURRENT_STATE}Failed|has not been provisioned successfully`,
      ),
      advice: 'A resource that this one needs is in the Failed state. Write it again or replace it first.',
      sample: 'Code="Conflict" Message="The gateway is in Failed state."',
    },
    {
      id: 'resource-stopped',
      class: 'permanent',
      explainedBy: ['update', 'delete'],
      says: anyWording(
        `\\bis (?:currently |now )?in (?:an? |the )?(?:(?:${RESTING_STATE}) (?:state|status)|(?:state|status):? (?:${RESTING_STATE})\\b)`,
        `${CURRENT_STATE}(?:${RESTING_STATE})\\b`,
        /\b(?:cluster|server|instance|VM|machine|pool|app) (?:<name> )?is (?:currently )?(?:stopped|paused|deallocated)|when the VM is not running/,
      ),
      advice: 'Start the resource first, and consider turning off its automatic stop.',
      sample: 'Code="BadRequest" Message="Cannot fetch databases while the cluster is in state Stopped."',
    },
  ],
};
