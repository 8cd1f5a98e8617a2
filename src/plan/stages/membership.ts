import type { Located, Manifest, Stage } from '../../manifest/types.js';
import type { Address } from '../../terraform/address.js';
import { anyOf, blockMatcher, matcher, type Matcher } from './match.js';

interface Test {
  stage: Stage;
  instance: Matcher;
  block: Matcher;
}

/** Says which of the manifest's stages names a resource: the first that matches it. */
export class Membership {
  readonly #tests: Test[];
  readonly #known = new Map<string, Stage | undefined>();

  /** `providers` gives each block's provider configuration, as `name` or `name.alias`. */
  constructor(manifest: Manifest, providers: ReadonlyMap<string, string> = new Map()) {
    const all = (targets: Located[], make: typeof matcher) => anyOf(targets.map(({ text }) => make(text)));
    this.#tests = manifest.stages.map((stage) => {
      const byProvider: Matcher = ({ block }) =>
        stage.providers.some(({ text }) => text === providers.get(block));
      const test = (make: typeof matcher, exclude: Located[]): Matcher => {
        const [wanted, unwanted] = [anyOf([all(stage.targets, make), byProvider]), all(exclude, make)];
        return (address) => wanted(address) && !unwanted(address);
      };
      // Excluding some instances of a block leaves the others.
      const wholeBlocks = stage.exclude.filter(({ text }) => !text.includes('['));
      return { stage, instance: test(matcher, stage.exclude), block: test(blockMatcher, wholeBlocks) };
    });
  }

  ofInstance(address: Address): Stage | undefined {
    if (!this.#known.has(address.text)) {
      this.#known.set(address.text, this.#tests.find(({ instance }) => instance(address))?.stage);
    }
    return this.#known.get(address.text);
  }

  /** For a block whose instances are not known yet. */
  ofBlock(address: Address): Stage | undefined {
    return this.#tests.find(({ block }) => block(address))?.stage;
  }
}
