import { PASSING_STATE } from '../parse/text.js';
import { CURRENT_STATE } from './phrases.js';
import { anyWording, type RuleTable } from './rule.js';

const WORK = '(?:operation|update|request|deployment|job|action|change)s?';
const UNDER_WAY =
  '(?:in[ -]?progress|ongoing|underway|(?:is|are) (?:being|currently|still|already|pending|running|active))';

/** Many services put these under a generic code, or under one of their own that no table lists. */
export const COMMON_WORDINGS: RuleTable = {
  title: 'Transient wordings that services share',
  rules: [
    {
      id: 'said-throttled',
      class: 'throttling',
      says: anyWording(
        /(?<!429:? )too many (?:\w{1,20} )?(?:requests|calls)|\btoomanyrequests: |rate limiter Wait/,
        /(?:request|call) (?:volume )?quota(?! increase)|request rate (?:is )?too (?:large|high)/,
        /(?:being|was|were|is|are|been|got) (?:throttled|rate.limited)|due to (?:\w{1,20} )?(?:throttling|rate.limit)/,
        /(?:rate|request|throttling|call) limit (?:\w{1,10} ){0,2}(?:exceeded|reached)/,
        /(?:exceeded|reached|hit) (?:\w{1,20} ){0,4}(?:rate|throttling) limit/,
        /exceeded (?:the |its |your )?limit of \d{1,7} \w{1,20} per (?:second|minute)/,
        /blocked due to exceeding usage of resource|too many (?:clients already|connections)/,
        /Number of (?:\S{1,10} )?requests (?:for|to) .{1,200} exceeded/,
      ),
      advice: 'A rate limit was reached. Lower -parallelism if it keeps happening.',
      sample: 'Code="OperationNotAllowed" Message="Rejected because too many requests have been received."',
    },
    {
      id: 'operation-in-progress',
      class: 'contention',
      says: anyWording(
        `\\b(?:an|another|other|conflicting|previous|concurrent|pending|existing) (?:\\S{1,40} ){0,3}${WORK}\\b.{0,200}?in[ -]progress`,
        `\\b(?:another|conflicting|previous|prior|pending) (?:\\S{1,40} ){0,3}${WORK}\\b[^.]{0,80}? ${UNDER_WAY}`,
        `(?:in[ -]progress|ongoing) (?:\\S{1,60} ){0,5}operation`,
        `(?<!\\bno (?:\\S{1,40} ){0,2})\\b(?:${WORK}|provisioning|creation|deletion|upgrade|migration|scaling) (?:(?:is|are) )?(?:already |currently |still )?in progress`,
        `(?:there (?:is|are)|has|have|due to|because of) (?:already |currently |still )?(?:an? |one or more )?(?:pending|active|running|outstanding) (?:\\w{1,20} ){0,2}operation`,
        /\b(?:is|are) (?:already|currently|still) in progress|in the middle of (?:an?|another) (?:\w{1,20} )?(?:update|operation|upgrade)/,
        /\b(?:one|a single) (?:\w{1,20} )?operation[^.]{0,40} at a time|wait for the (?:previous|current|ongoing|other|running) (?:\w{1,20} )?operation/,
        /\boperation is (?:still |currently )?(?:ongoing|underway)|active provisioning operation|operation is (?:currently |already )?(?:being performed|performing|running) on/,
      ),
      advice:
        'Another operation holds the resource or its parent. Put writes that share a parent in one lane.',
      sample: 'Code="Conflict" Message="It cannot be changed while another update operation is in progress."',
    },
    {
      id: 'said-busy',
      class: 'contention',
      says: anyWording(
        /\b(?:is|are) (?:currently |temporarily |still |too )?busy\b|busy (?:with|processing) (?:another|other|a previous)/,
        /(?:is under|undergoing|in (?:the )?process of) (?:\w{1,20} )?maintenance/,
      ),
      advice:
        'The service is busy with other work on this resource. Put writes that share a parent in one lane.',
      sample: 'Code="BadRequest" Message="The cache orchard is currently busy."',
    },
    {
      id: 'said-concurrent-write',
      class: 'contention',
      says: anyWording(
        /exclusive (?:lock|access)|simultaneous (?:updates|requests|writes)|optimistic (?:concurrency|lock)/,
        /deadlock (?:victim|found|detected)|Lock wait timeout|(?:could not|unable to|cannot) (?:acquire|obtain) (?:a |the )?lock (?:for|on)/,
        /(?:operations|requests|updates) (?:are|were) (?:being )?(?:performed|made|sent) (?:in parallel|concurrently|simultaneously)/,
        /\betag (?:mismatch|(?:does|did) not match)|already been updated by another/,
        /(?:ed|held)(?<!managed|owned|created|referenced|configured) by (?:another|a different) (?:\w{1,20} )?(?:process|request|operation|transaction|update|write)\b/,
        /\bby an? (?:concurrent|conflicting|parallel|simultaneous) (?:\w{1,20} )?(?:process|request|operation|transaction|update|write)|\bConcurrent\w{1,30}Exception/,
        /(?:due to|because of|with) (?:an? |another )?(?:concurrent|conflicting) (?:\w{1,20} )?(?:request|update|operation|write|modification|change|transaction)/,
        /concurrent (?:\w{1,20} )?(?:request|update|operation|write|modification)s? (?:being|detected|on|was|were)\b/,
        /(?:modified|updated) concurrently|concurrency (?:conflict|violation)|tuple concurrently/,
        /cancell?ed by a later operation|operation (?:was|has been) preempted|(?:preempted|superseded) by (?:\w{1,10} ){0,3}(?:operation|request)/,
      ),
      advice: 'Two writes to one resource overlapped. Put them in one lane.',
      sample:
        'Status=412 Code="PreconditionFailed" Message="Someone else has an exclusive lock on the account."',
    },
    {
      id: 'resource-in-transition',
      class: 'contention',
      says: anyWording(
        `\\b(?:in (?:an? |the )?(?:provisioning )?(?:state|status):?(?: of)?|(?:current|provisioning|its) ?(?:state|status)(?: is|:| of)?) (?:${PASSING_STATE})\\b`,
        `\\bin (?:an? |the )?(?:${PASSING_STATE}|transition(?:al)?|non-terminal) (?:provisioning )?(?:state|status)`,
        `\\bis (?:currently|still) (?:${PASSING_STATE})\\b|\\bis transitioning`,
        `\\b(?:it|service|server|cluster|resource|instance|account|workspace|namespace|gateway|site|pool) (?:<name> )?is (?!Accepted)(?<!when [^.]{1,80})(?:${PASSING_STATE})(?:[.,"]|$)`,
        `${CURRENT_STATE}(?:${PASSING_STATE}|Pending(?:Create|Update))\\b`,
        /provisioning (?:state is not terminal|in transition)|status is inProgress|not in a terminal (?:provisioning )?state/,
        /(?:(?:because|while|since|as) (?:\S{1,40} ){1,4}is|is currently|is still|in the process of) being (?:created|deleted|deallocated|detached|modified|restarted|scaled|moved|migrated|deployed|processed)/,
        /is (?:currently |still )?being (?:updated|provisioned|upgrad|activated)|is being created(?<!when [^.]{1,80})[.,]/,
        /\bis not (?:yet ready|ready yet|ready (?:for|to accept) (?:this|the) (?:operation|request))|has not (?:yet )?(?:finished|completed) (?:provisioning|initializing)/,
        `unexpected state (?:${PASSING_STATE}), wanted target|\\bVM is marked for deletion`,
        /is not active, its current state is Created|Database account \S{1,60} (?:state )?is not online/,
      ),
      advice: 'The resource or its parent is still taking an earlier write.',
      sample: `Code="BadRequest" Message="The namespace is in 'Updating' state."`,
    },
  ],
};
