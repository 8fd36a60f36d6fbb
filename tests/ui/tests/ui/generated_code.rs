use avro_ui_tests::generated::shop::Address;

fn main() {
    let _ = Address::builder().build();
}
