"""Source in each language, with its outline. `SECRET` stands wherever an outline must not reach."""

SAMPLES = {
    "a.py": (
        '''\
@dataclass
class Cart(Base, metaclass=Meta):  # SECRET
    """SECRET"""
    @property
    def total(self) -> int:
        def SECRET(): ...
    async def add(
        self,
        item: dict[str, int],  # SECRET
        count=1,
    ) -> None:
        return SECRET
if WINDOWS:
    def home(): return SECRET
type Pair[T] = tuple[T, T]
''',
        """\
a.py
  2: class Cart(Base, metaclass=Meta)
    5: def total(self) -> int
    7: async def add(self, item: dict[str, int], count=1) -> None
  14: def home()
  15: type Pair[T] = tuple[T, T]
""",
    ),
    "a.js": (
        """\
export const add = (a, b) => SECRET;
const twice = async x => { SECRET }, other = function* (y) { SECRET };
export default function* walk(tree, visit = () => { SECRET }) { function SECRET() {} }
class Cart extends Base {
  get total() { SECRET }
  static async *items(/* SECRET */ from) { SECRET }
  @bound onClick = (event) => { SECRET };
}
Cart.prototype.empty = function () { SECRET };
exports.parse = function parse(text) { SECRET };
exports.Cart = Cart;
exports.limit = SECRET + 1;
module.exports = { add, run(job) { SECRET }, stop: () => SECRET, size: SECRET };
export const Row = memo((props) => <p>SECRET</p>);
export const LIMIT = SECRET;
(function () { function wrapped(a) { SECRET } })();
""",
        """\
a.js
  1: export const add = (a, b) =>
  2: const twice = async x =>
  2: other = function* (y)
  3: export default function* walk(tree, visit = () => {…})
  4: class Cart extends Base
    5: get total()
    6: static async *items(from)
    7: onClick = (event) =>
  9: Cart.prototype.empty = function ()
  10: exports.parse = function parse(text)
  11: exports.Cart = Cart
  12: exports.limit
  13: module.exports
    13: add
    13: run(job)
    13: stop: () =>
    13: size
  14: export const Row = memo((props) =>
  15: export const LIMIT
  16: function wrapped(a)
""",
    ),
    "a.ts": (
        """\
@Component({ selector: "SECRET" })
export abstract class Shape<T> implements Drawn {
  abstract area(): number;
  @Input() set size(value: number) { SECRET }
  private draw = (scale: number): void => { SECRET };
  constructor(
    @Inject(SECRET) private readonly pen: Pen,
  ) { SECRET }
}
export interface Drawn { draw(scale: number): void; onDone: (ok: boolean) => void; SECRET: string }
export type Id = string | number;
type Options = { SECRET: string };
export const enum Colour { SECRET }
declare function greet(name: string): void;
namespace Geometry { export function area<T>(shape: T): { size: number } { SECRET } }
export default (a: number) => SECRET;
""",
        """\
a.ts
  2: export abstract class Shape<T> implements Drawn
    3: abstract area(): number
    4: set size(value: number)
    5: private draw = (scale: number): void =>
    6: constructor(private readonly pen: Pen)
  10: export interface Drawn
    10: draw(scale: number): void
    10: onDone: (ok: boolean) => void
  11: export type Id = string | number
  12: type Options
  13: export const enum Colour
  14: declare function greet(name: string): void
  15: namespace Geometry
    15: export function area<T>(shape: T): { size: number }
  16: export default (a: number) =>
""",
    ),
    "a.tsx": (
        """\
export const List = <T,>({ items }: Props<T>) => <ul>SECRET</ul>;
export default class extends Component { render() { return <p>SECRET</p> } }
""",
        """\
a.tsx
  1: export const List = <T,>({ items }: Props<T>) =>
  2: export default class extends Component
    2: render()
""",
    ),
    "a.go": (
        """\
package shop
type Cart struct { SECRET int }
type Store[T any] interface { Get(id string) (T, error) }
type (
    ID string
    Key = ID
)
func (c *Cart) Add(
    item Item, // SECRET
    count int,
) error { type SECRET int }
var hook = func(a int) { SECRET() }
""",
        """\
a.go
  2: type Cart struct
  3: type Store[T any] interface
    3: Get(id string) (T, error)
  5: ID string
  6: Key = ID
  8: func (c *Cart) Add(item Item, count int) error
  12: var hook = func(a int)
""",
    ),
    "a.rs": (
        """\
#[derive(SECRET)]
pub struct Cart<T> { SECRET: T }
pub enum Kind { SECRET }
pub trait Store { type Item; fn get(&self) -> Self::Item; }
impl<T> Store for Cart<T> where T: Copy {
    /// SECRET
    pub async fn add(
        &mut self,
        item: T,
    ) -> Result<(), Error> { fn SECRET() {} }
}
mod inner { pub type Id = u32; }
macro_rules! cart { () => { SECRET } }
cfg_io! { pub fn inside(a: u8) { SECRET } }
""",
        """\
a.rs
  2: pub struct Cart<T>
  3: pub enum Kind
  4: pub trait Store
    4: type Item
    4: fn get(&self) -> Self::Item
  5: impl<T> Store for Cart<T> where T: Copy
    7: pub async fn add(&mut self, item: T) -> Result<(), Error>
  12: mod inner
    12: pub type Id = u32
  13: macro_rules! cart
  14: pub fn inside(a: u8)
""",
    ),
    "a.java": (
        """\
@Entity(name = "SECRET")
public abstract class Cart<T> extends Base {
    public Cart(int size) { SECRET(); }
    @Override
    public <R> List<R> map(@Nullable Function<T, R> how,
                           int limit) throws IOException { new Runnable() { void SECRET() {} }; }
    abstract void clear();
    enum Kind { SECRET; int size() { return 1; } }
}
interface Store { void put(String key); }
record Pair(int a, int b) { }
""",
        """\
a.java
  2: public abstract class Cart<T> extends Base
    3: public Cart(int size)
    5: public <R> List<R> map(Function<T, R> how, int limit) throws IOException
    7: abstract void clear()
    8: enum Kind
      8: int size()
  10: interface Store
    10: void put(String key)
  11: record Pair(int a, int b)
""",
    ),
    "a.c": (
        """\
#define MAX(a, b) SECRET
typedef struct { int SECRET; } point_t;
struct node { int SECRET; };
enum kind { SECRET };
typedef int (*compare_t)(const void *, const void *);
char **split(const char *text);
static const char *
name_of(int kind, /* SECRET */
        int flags)
{ struct SECRET { int a; }; }
""",
        """\
a.c
  1: #define MAX(a, b)
  2: typedef struct {…} point_t
  3: struct node
  4: enum kind
  5: typedef int (*compare_t)(const void *, const void *)
  6: char **split(const char *text)
  8: static const char * name_of(int kind, int flags)
""",
    ),
    "a.cpp": (
        """\
SHOP_BEGIN_EXPORT
namespace shop {
template <typename T>
class SHOP_API Cart : public Base {
 public:
  explicit Cart(int size) : size_(SECRET) {}
  virtual ~Cart();
  const T& at(int index) const;
  bool operator==(const Cart& other) const { return SECRET; }
  using Id = int;
};
void Cart::clear() noexcept { SECRET(); }
enum class Kind { SECRET };
}
""",
        """\
a.cpp
  2: namespace shop
    4: template <typename T> class SHOP_API Cart : public Base
      6: explicit Cart(int size)
      7: virtual ~Cart()
      8: const T& at(int index) const
      9: bool operator==(const Cart& other) const
      10: using Id = int
    12: void Cart::clear() noexcept
    13: enum class Kind
""",
    ),
    "a.cs": (
        """\
namespace Shop {
  [Table("SECRET")]
  public sealed class Cart<T> : Base where T : new() {
    public Cart(int size) { SECRET(); }
    public int Total { get { return SECRET; } }
    public async Task<int> AddAsync(T item,
        int count = 1) => SECRET;
    public static Cart<T> operator +(Cart<T> a, T b) { return SECRET; }
  }
  public interface IStore { void Put(string key); }
  public record Pair(int A, int B);
  enum Kind { SECRET }
}
""",
        """\
a.cs
  1: namespace Shop
    3: public sealed class Cart<T> : Base where T : new()
      4: public Cart(int size)
      5: public int Total
      6: public async Task<int> AddAsync(T item, int count = 1)
      8: public static Cart<T> operator +(Cart<T> a, T b)
    10: public interface IStore
      10: void Put(string key)
    11: public record Pair(int A, int B)
    12: enum Kind
""",
    ),
    "a.rb": (
        """\
module Shop
  class Cart < Base # SECRET
    attr_reader :items, :owner
    def add(item,
            count: 1)
      SECRET
    end
    def empty? = SECRET
    def self.build(*items) SECRET end
    class << self
      def load; SECRET; end
    end
  end
end
""",
        """\
a.rb
  1: module Shop
    2: class Cart < Base
      3: attr_reader :items, :owner
      4: def add(item, count: 1)
      8: def empty?
      9: def self.build(*items)
      10: class << self
        11: def load
""",
    ),
    "a.sh": (
        """\
deploy() {
  SECRET
}
""",
        """\
a.sh
  1: deploy()
""",
    ),
}
