// Reads TypeScript declarations into a form with no nested unions.

import ts from 'typescript';

export interface Type {
  /** The alias that it was declared as, if it has one to itself. */
  name?: string;
  scalars: string[];
  words: string[];
  items?: Type;
  values?: Type;
  objects: string[];
}

export interface Field {
  name: string;
  type: Type;
  isRequired: boolean;
}

export interface ObjectType {
  fields: Field[];
  /** Whether it takes other keys too. */
  isOpen: boolean;
}

export interface Declarations {
  objects: Map<string, ObjectType>;
  aliases: Map<string, Type>;
}

const NOTHING: Type = { scalars: [], words: [], objects: [] };

const SCALARS = new Map([
  [ts.SyntaxKind.StringKeyword, 'STRING'],
  [ts.SyntaxKind.NumberKeyword, 'NUMBER'],
  [ts.SyntaxKind.BooleanKeyword, 'BOOLEAN'],
  [ts.SyntaxKind.NullKeyword, 'NULL'],
  [ts.SyntaxKind.UnknownKeyword, 'ANY'],
]);

function union(a: Type, b: Type): Type {
  const both = (first: string[], second: string[]): string[] => [...new Set([...first, ...second])];
  const either = (first?: Type, second?: Type): Type | undefined => (first && second ? union(first, second) : (first ?? second));
  return {
    scalars: both(a.scalars, b.scalars),
    words: both(a.words, b.words),
    items: either(a.items, b.items),
    values: either(a.values, b.values),
    objects: both(a.objects, b.objects),
  };
}

/** `BetaTextBlockParam` is `TextBlock`. */
function shortName(symbol: ts.Symbol): string {
  return symbol.name.replace(/^Beta|Params?(?=[A-Z]|$)/g, '');
}

/** Every type that the interfaces of a file lead to. */
export function read(file: string): Declarations {
  const program = ts.createProgram([file], { strict: true, module: ts.ModuleKind.Node16, types: [] });
  const checker = program.getTypeChecker();
  const declarations: Declarations = { objects: new Map(), aliases: new Map() };
  const named = new Map<ts.Symbol, Type>();

  function ofSymbol(reference: ts.Symbol): Type {
    const symbol = reference.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(reference) : reference;
    const known = named.get(symbol);
    if (known) return known;
    const name = shortName(symbol);
    if (declarations.objects.has(name) || declarations.aliases.has(name)) throw new Error(`two types are named ${name}`);
    const alias = symbol.declarations?.find(ts.isTypeAliasDeclaration);
    const type = alias ? { ...ofNode(alias.type), name } : { ...NOTHING, objects: [name] };
    named.set(symbol, type);
    if (alias) declarations.aliases.set(name, type);
    else declarations.objects.set(name, ofInterface(checker.getDeclaredTypeOfSymbol(symbol)));
    return type;
  }

  function ofInterface(type: ts.Type): ObjectType {
    return { fields: type.getProperties().map(ofProperty), isOpen: type.getStringIndexType() !== undefined };
  }

  function ofProperty(property: ts.Symbol | undefined): Field {
    const node = property?.declarations?.find(ts.isPropertySignature)?.type;
    if (!property || !node) throw new Error(`cannot read the property ${String(property?.name)}`);
    return { name: property.name, type: ofNode(node), isRequired: !(property.flags & ts.SymbolFlags.Optional) };
  }

  function ofNode(node: ts.TypeNode): Type {
    const inner = ts.isLiteralTypeNode(node) ? node.literal : node;
    const scalar = SCALARS.get(inner.kind);
    if (scalar) return { ...NOTHING, scalars: [scalar] };
    if (ts.isStringLiteral(inner)) return { ...NOTHING, words: [inner.text] };
    if (ts.isUnionTypeNode(node)) return node.types.map(ofNode).reduce(union);
    if (ts.isParenthesizedTypeNode(node) || ts.isTypeOperatorNode(node)) return ofNode(node.type);
    // `string & {}` is how a list of words is left open.
    if (ts.isIntersectionTypeNode(node) && node.types[0]) return ofNode(node.types[0]);
    if (ts.isArrayTypeNode(node)) return { ...NOTHING, items: ofNode(node.elementType) };
    if (ts.isIndexedAccessTypeNode(node)) {
      const key = ofNode(node.indexType).words[0] ?? '';
      return ofProperty(checker.getTypeFromTypeNode(node.objectType).getProperty(key)).type;
    }
    const [member, ...others] = ts.isTypeLiteralNode(node) ? node.members : [];
    if (member && ts.isIndexSignatureDeclaration(member) && !others.length) return { ...NOTHING, values: ofNode(member.type) };
    if (ts.isTypeReferenceNode(node)) {
      const item = node.typeArguments?.[0];
      if (item && node.typeName.getText().endsWith('Array')) return { ...NOTHING, items: ofNode(item) };
      const symbol = checker.getSymbolAtLocation(node.typeName);
      if (symbol && !item) return ofSymbol(symbol);
    }
    throw new Error(`cannot read the type ${node.getText()}`);
  }

  const source = program.getSourceFile(file);
  const module = source && checker.getSymbolAtLocation(source);
  if (!module) throw new Error(`cannot read ${file}`);
  checker.getExportsOfModule(module).forEach(ofSymbol);
  return declarations;
}
