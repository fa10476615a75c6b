from shop import Cart


def test_check_out_adds_up_the_prices():
    cart = Cart()
    cart.add("MUG-0001", 1200)
    cart.add("TEA-0042", 450)
    assert cart.check_out() == 1650
