// Bends the genes towards what people write. Left to chance, blocks would seldom share their keys, and nearly
// every manifest with a gate would go against the dependencies and be refused.
import type { Genes, ResourceGenes } from './genes.js';

export const NO_STAGE = 4;
/** The stage of a rollout, or of the first key. The next stage is for the other keys. */
export const FLEET_STAGE = 1;

/** Indexes into the layout's places. */
const PLACES = { top: 0, outer: 1, inner: 2, middle: 3, bottom: 5 };

export function arranged(genes: Genes): Genes {
  const { parted, of, by, sizes } = genes.fleet;
  const hasFleet = parted !== 'never' && genes.manifest.includes('stages');
  const placed = genes.resources
    .map((it, i) => {
      if (!hasFleet) return { ...it, inFleet: false };
      return it.inFleet || i === 0 ? member(it, genes) : outsider(it, genes);
    })
    .toSorted((a, b) => a.place - b.place);
  const outer = { ...genes.calls.outer, repetition: { by, sizes } };
  return {
    ...genes,
    resources: genes.stageOrder === 'any' ? placed : inOrder(placed),
    calls: hasFleet && of === 'modules' ? { ...genes.calls, outer } : genes.calls,
  };
}

function member(it: ResourceGenes, { fleet: { of, by, sizes, crossKeys } }: Genes): ResourceGenes {
  if (of === 'modules') {
    return { ...it, inFleet: true, place: it.place === PLACES.inner ? PLACES.inner : PLACES.outer };
  }
  return {
    ...it,
    inFleet: true,
    place: PLACES.middle,
    repetition: { by, sizes },
    move: it.move === 'gains count' ? 'none' : it.move,
    links: it.links.map((link) => ({ ...link, sameKey: link.sameKey || !crossKeys })),
  };
}

/** It stays out of the fleet's place and stages, and its target takes none of the fleet. */
function outsider(it: ResourceGenes, { fleet }: Genes): ResourceGenes {
  const taken = fleet.of === 'modules' ? [PLACES.outer, PLACES.inner] : [PLACES.middle];
  return {
    ...it,
    place: taken.includes(it.place) ? (it.stage % 2 ? PLACES.top : PLACES.bottom) : it.place,
    stage: [0, 0, 3, 3, NO_STAGE][it.stage],
    selector: it.selector === 'all but this' ? 'block' : it.selector,
  };
}

/** A resource refers only to those above it, so these stages never go against a dependency. */
function inOrder(resources: ResourceGenes[]): ResourceGenes[] {
  const fleetAt = resources.findIndex((it) => it.inFleet);
  const stages = resources.flatMap(({ stage }) => (stage === NO_STAGE ? [] : stage)).sort();
  return resources.map((it, i) => {
    if (it.stage === NO_STAGE) return it;
    return { ...it, stage: fleetAt < 0 ? (stages.shift() as number) : i < fleetAt ? 0 : 3 };
  });
}
