// SPDX-License-Identifier: GPL-2.0-only
/* A provider of many clocks, as a chip's clock controller is, that says which were on. */
#include <linux/clk-provider.h>
#include <linux/module.h>
#include <linux/of.h>
#include <linux/platform_device.h>

#define NR_CLOCKS 256

static int prepared = -1;
module_param(prepared, int, 0444);

static struct clk_hw clocks[NR_CLOCKS];

static int clock_prepare(struct clk_hw *hw)
{
	prepared = hw - clocks;
	return 0;
}

static void clock_unprepare(struct clk_hw *hw)
{
}

static const struct clk_ops clock_ops = {
	.prepare = clock_prepare,
	.unprepare = clock_unprepare,
};

static struct clk_hw *clocks_get(struct of_phandle_args *spec, void *unused)
{
	return spec->args[0] < NR_CLOCKS ? &clocks[spec->args[0]] :
					   ERR_PTR(-EINVAL);
}

static int clocks_probe(struct platform_device *pdev)
{
	char name[16];
	int i, ret;

	for (i = 0; i < NR_CLOCKS; i++) {
		snprintf(name, sizeof(name), "test%d", i);
		clocks[i].init = CLK_HW_INIT_NO_PARENT(name, &clock_ops, 0);
		ret = devm_clk_hw_register(&pdev->dev, &clocks[i]);
		if (ret)
			return ret;
	}
	return devm_of_clk_add_hw_provider(&pdev->dev, clocks_get, NULL);
}

static const struct of_device_id clocks_ids[] = {
	{ .compatible = "cst,test-clocks" }, {}
};

static struct platform_driver clocks_driver = {
	.driver.name = "test-clocks",
	.driver.of_match_table = clocks_ids,
	.probe = clocks_probe,
};
module_platform_driver(clocks_driver);

MODULE_DESCRIPTION("A provider of many clocks, for cst's tests");
MODULE_LICENSE("GPL");
