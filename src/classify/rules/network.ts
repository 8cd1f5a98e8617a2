import type { RuleTable } from './rule.js';

export const NETWORK: RuleTable = {
  title: 'Virtual networks and private endpoints',
  rules: [
    {
      id: 'network-operation-in-progress',
      class: 'contention',
      codes: [
        'AnotherOperationInProgress',
        'CanceledAndSupersededDueToAnotherOperation',
        'RetryableErrorDueToAnotherOperation',
      ],
      advice:
        'A virtual network takes one write at a time. If this recurs, look for a writer outside this run.',
      sample:
        'unexpected status 409 (409 Conflict) with error: AnotherOperationInProgress: The network is busy.',
    },
    {
      id: 'network-throttled',
      class: 'throttling',
      codes: ['RetryableErrorDueToTooManyCalls'],
      advice: 'The network provider has its own request limit. Lower -parallelism.',
      sample:
        'Code="RetryableError" Details=[{"code":"RetryableErrorDueToTooManyCalls","message":"Slow down."}]',
    },
    {
      id: 'referenced-resource-updating',
      class: 'contention',
      codes: ['ReferencedResourceNotProvisioned'],
      advice: 'A resource that this one refers to is still taking a write.',
      sample: 'Status=400 Code="ReferencedResourceNotProvisioned" Message="The subnet is in Updating state."',
    },
    {
      id: 'referenced-resource-failed',
      class: 'permanent',
      explainedBy: ['update', 'delete'],
      codes: ['ReferencedResourceNotProvisioned'],
      says: /is in Failed state/i,
      advice:
        'A resource that this one refers to is in the Failed state. Write it again or replace it first.',
      sample: 'Status=400 Code="ReferencedResourceNotProvisioned" Message="The subnet is in Failed state."',
    },
    {
      id: 'private-link-target-busy',
      class: 'contention',
      codes: ['ConcurrentUpdateError'],
      advice:
        'The target takes one update at a time, so its private endpoints must not be made together. The one that lost stays in Azure as Failed, outside the state, and has to be replaced.',
      sample:
        '{"status":"Failed","error":{"code":"ConcurrentUpdateError","message":"The workspace was changed."}}',
    },
    {
      id: 'firewall-updating',
      class: 'contention',
      says: /faulted referenced firewalls|can ?not be updated because (?:the )?Parent Firewall Policy .{0,300}Updating/i,
      advice:
        'A firewall takes one change to its policy or IP groups at a time. If it is left Failed, write it again.',
      sample: 'Code="IpGroupsUpdateFailed" Message="The put failed with 2 faulted referenced firewalls"',
    },
    {
      id: 'network-being-released',
      class: 'contention',
      codes: ['NicReservedForAnotherVm', 'ServiceAssociationLinkNotReady'],
      advice: 'Azure holds the interface or subnet for a few minutes after its last change.',
      sample: 'Status=400 Code="NicReservedForAnotherVm" Message="Please retry in 180 seconds."',
    },
    {
      id: 'network-in-use',
      class: 'permanent',
      codes: [
        'InUseSubnetCannotBeUpdated',
        'InUseNetworkSecurityGroupCannotBeDeleted',
        'InUseRouteTableCannotBeDeleted',
        'InUsePrefixCannotBeDeleted',
        'NicInUse',
        'PublicIPAddressInUse',
        'PublicIPAddressCannotBeDeleted',
        'CannotDeleteResource',
      ],
      advice: 'Detach or delete what the message names.',
      sample: 'Status=400 Code="NicInUse" Message="A machine uses the interface."',
    },
    {
      id: 'subnet-in-use',
      class: 'permanent',
      codes: ['InUseSubnetCannotBeDeleted'],
      advice:
        'Detach or delete what the message names. If no delete was meant, look for subnets declared both inline and as resources.',
      sample:
        'Status=400 Code="InUseSubnetCannotBeDeleted" Message="An interface uses the subnet snet-crates."',
    },
    {
      id: 'network-addressing',
      class: 'permanent',
      explainedBy: ['update', 'delete'],
      codes: [
        'NetcfgInvalidSubnet',
        'NetcfgSubnetRangesOverlap',
        'NetcfgSubnetRangeOutsideVnet',
        'SubnetIsFull',
        'SubnetIsNotWithinVnetError',
        'PrivateIPAddressInReservedRange',
        'PrivateIPAddressNotInSubnet',
        'PrivateIPAddressInUse',
        'VnetAddressSpacesOverlap',
        'VnetAddressSpaceOverlapsWithAlreadyPeeredVnet',
      ],
      advice:
        'Correct the address ranges: they must lie in the network, not overlap, and have free addresses.',
      sample: 'Status=400 Code="NetcfgSubnetRangesOverlap" Message="snet-crates overlaps snet-barrels."',
    },
    {
      id: 'network-rule-conflict',
      class: 'permanent',
      explainedBy: ['update', 'delete'],
      codes: ['SecurityRuleConflict', 'RouteConflict', 'ConflictWithNetworkIntentPolicy'],
      advice: 'The rule or route clashes with another, or with those that a delegated service needs.',
      sample: 'Status=400 Code="SecurityRuleConflict" Message="Two rules have priority 429."',
    },
  ],
};
