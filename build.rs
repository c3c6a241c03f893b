//! Links `tacit` at a fixed address on Linux.
//!
//! A hook starts before every message and every tool call. Relocating the program at each start would add about a
//! millisecond. Its libraries, heap and stack still get random addresses, and so does all of `tacitd`.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu")) {
        println!("cargo::rustc-link-arg-bin=tacit=-no-pie");
    }
}
